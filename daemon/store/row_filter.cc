#include "daemon/store/row_filter.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "daemon/store/keys.h"

namespace hindsight {
namespace {

double FalseAdmissions(int folds) { return std::pow(-std::expm1(-std::exp2(folds - 2)), 4); }

// Probes land anywhere, so with small pages nearly each would miss the TLB too.
std::vector<uint64_t> ZerosInHugePages(size_t count) {
  constexpr size_t kHugePage = 2 << 20;
  std::vector<uint64_t> words;
  words.reserve(count);
  void* start = words.data();
  size_t bytes = count * sizeof(uint64_t);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  words.resize(count);
  return words;
}

}  // namespace

uint64_t RowFilter::Bytes(const Generation& generation, int folds) {
  return (((generation.pages * kWordsInPage - 1) >> folds) + 1) * sizeof(uint64_t);
}

absl::StatusOr<RowFilter> RowFilter::Load(const Database& database, uint16_t shard,
                                          const Generation& generation, int folds) {
  RowFilter filter;
  filter.whole_words_ = generation.pages * kWordsInPage;
  filter.folds_ = folds;
  filter.words_ = ZerosInHugePages(Bytes(generation, folds) / sizeof(uint64_t));
  // Folded this far it would admit every row, so it is not worth reading.
  if (FalseAdmissions(folds) > 0.99) {
    std::ranges::fill(filter.words_, ~uint64_t{0});
    return filter;
  }
  const std::string prefix = GenerationPrefix(shard, generation.id);
  for (uint64_t first = 0; first < generation.pages; first += kPagesInSegment) {
    const uint64_t pages = std::min(kPagesInSegment, generation.pages - first);
    ASSIGN_OR_RETURN(const auto part,
                     database.Read(KeyFamily::kRows, FilterKey(prefix, first + pages - 1)));
    if (!part || part->size() != pages * kWordsInPage * sizeof(uint64_t)) {
      return database.layout().Damaged("a part of a filter is missing");
    }
    for (uint64_t i = 0; i < pages * kWordsInPage; ++i) {
      uint64_t word = 0;
      std::memcpy(&word, part->data() + i * sizeof word, sizeof word);
      filter.words_[(first * kWordsInPage + i) >> folds] |= word;
    }
  }
  return filter;
}

void RowFilter::Sift(std::span<const RowKey> keys, std::vector<RowKey>& admitted) const {
  constexpr size_t kLookAhead = 32;
  const auto place = [&](size_t i) { return PartOf(keys[i], whole_words_) >> folds_; };
  admitted.clear();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + kLookAhead < keys.size()) __builtin_prefetch(&words_[place(i + kLookAhead)]);
    if ((BitsOf(keys[i]) & ~words_[place(i)]) == 0) admitted.push_back(keys[i]);
  }
}

std::vector<int> PlanFolds(std::span<const Generation> generations, uint64_t bytes) {
  std::vector<int> folds(generations.size());
  const auto size = [&](size_t i, int more) {
    return RowFilter::Bytes(generations[i], folds[i] + more);
  };
  uint64_t total = 0;
  for (size_t i = 0; i < folds.size(); ++i) total += size(i, 0);
  while (total > bytes) {
    // The fold that adds the fewest wasted reads for each byte it frees.
    std::optional<size_t> best;
    double least = std::numeric_limits<double>::infinity();
    for (size_t i = 0; i < folds.size(); ++i) {
      const auto freed = static_cast<double>(size(i, 0) - size(i, 1));
      if (freed == 0) continue;
      const double cost = (FalseAdmissions(folds[i] + 1) - FalseAdmissions(folds[i])) / freed;
      if (cost < least) std::tie(least, best) = std::pair(cost, i);
    }
    if (!best) break;
    total -= size(*best, 0) - size(*best, 1);
    ++folds[*best];
  }
  return folds;
}

}  // namespace hindsight
