#include "lib/window/tally.h"

#include <algorithm>
#include <bit>

namespace hindsight {

Sums& Sums::operator+=(const Sums& other) {
  weight += other.weight;
  weight_squared += other.weight_squared;
  amount += other.amount;
  amount_squared += other.amount_squared;
  score += other.score;
  brier += other.brier;
  brier_squared += other.brier_squared;
  log_loss += other.log_loss;
  log_loss_squared += other.log_loss_squared;
  return *this;
}

void StratumSums::Add(uint16_t column, uint8_t bin, const Sums& sums) {
  const auto order = [](const Entry& entry) { return entry.column << 8 | entry.bin; };
  const int wanted = column << 8 | bin;
  // Bins are as random as scores, so a search would mispredict its way to the entry.
  uint8_t& hint = hints_[(column % 4 * kCalibrationBins + bin) % hints_.size()];
  if (hint < entries_.size() && order(entries_[hint]) == wanted) {
    entries_[hint].sums += sums;
    return;
  }
  const auto place = std::ranges::lower_bound(entries_, wanted, {}, order);
  hint = place - entries_.begin();
  if (place != entries_.end() && order(*place) == wanted) {
    place->sums += sums;
  } else {
    entries_.insert(place, {column, bin, sums});
  }
}

void StratumSums::Merge(const StratumSums& other) {
  if (entries_.empty()) {
    entries_ = other.entries_;
    return;
  }
  for (const Entry& entry : other.entries_) Add(entry.column, entry.bin, entry.sums);
}

void StratumSums::Settle() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.sums == Sums{}; });
}

uint32_t DelayStep(Duration delay) {
  const auto seconds = static_cast<uint64_t>(std::max<int64_t>(delay / kSecond, 0));
  const int dropped = std::max(static_cast<int>(std::bit_width(seconds)) - 4, 0);
  return 8 * dropped + (seconds >> dropped);
}

Duration ShortestDelay(uint32_t step) {
  return kSecond * (step < 16 ? step : int64_t{8 + step % 8} << (step / 8 - 1));
}

void Tally::Merge(const Tally& other) {
  sums.Merge(other.sums);
  scores.Merge(other.scores);
  arrivals.Merge(other.arrivals);
  delays.Merge(other.delays);
  groups.Merge(other.groups);
  predicted.Merge(other.predicted);
  features.Merge(other.features);
  pair.Merge(other.pair);
}

void Tally::Settle() {
  sums.Settle();
  scores.Settle();
  for (SparseCounts* counts : {&arrivals, &delays, &groups, &predicted}) counts->Settle();
  features.Settle();
  pair.Settle();
}

void Tally::MapStrata(const std::function<std::optional<Stratum>(Stratum)>& map) {
  const auto map_column = [&](uint16_t column) -> int {
    const std::optional<Stratum> mapped = map(Stratum::Of(column));
    return mapped ? mapped->column() : -1;
  };
  StratumSums mapped;
  for (const StratumSums::Entry& entry : sums.entries()) {
    if (const int column = map_column(entry.column); column >= 0)
      mapped.Add(column, entry.bin, entry.sums);
  }
  sums = std::move(mapped);
  scores.MapColumns(map_column);
  for (SparseCounts* counts : {&arrivals, &delays, &groups, &predicted})
    counts->MapColumns(map_column);
  pair.MapColumns(map_column);
  Settle();
}

size_t Tally::memory_bytes() const {
  return sizeof(Tally) + sums.memory_bytes() + scores.memory_bytes() + arrivals.memory_bytes() +
         delays.memory_bytes() + groups.memory_bytes() + predicted.memory_bytes() +
         features.memory_bytes() + pair.memory_bytes();
}

}  // namespace hindsight
