#include "daemon/store/generation_set.h"

#include <algorithm>
#include <utility>

#include "daemon/store/keys.h"
#include "daemon/store/store_numbers.h"

namespace hindsight {
namespace {

constexpr size_t kMostMerges = 3;
// Each one costs every lookup a probe, so past this many a commit waits for the merges.
constexpr size_t kManyGenerations = 32;

}  // namespace

GenerationSet::GenerationSet(std::shared_ptr<Database> database, uint16_t shard)
    : database_(std::move(database)), shard_(shard) {
  database_->gauges().stores += HoldsRows(shard_);
}

GenerationSet::~GenerationSet() {
  catalog_.generations.clear();
  UpdateGauges();
  database_->gauges().stores -= HoldsRows(shard_);
}

absl::Status GenerationSet::Load() {
  ASSIGN_OR_RETURN(catalog_, ReadCatalog(*database_, shard_));
  return FitFilters();
}

absl::Status GenerationSet::Find(std::vector<RowKey>& keys, RowTable& found) {
  for (size_t place = catalog_.generations.size(); place > 0; --place) {
    const Generation& generation = catalog_.generations[place - 1];
    filters_.at(generation.id).Sift(keys, admitted_);
    if (admitted_.empty()) continue;
    const size_t found_before = found.size();
    RETURN_IF_ERROR(FindRows(*database_, shard_, generation, admitted_, found));
    if (found.size() == found_before) continue;
    std::erase_if(keys, [&](const RowKey& key) { return !found.Get(key).empty(); });
  }
  return absl::OkStatus();
}

absl::Status GenerationSet::Commit(RowTable rows, std::vector<Change> changes,
                                   std::span<const Expiry> expiries) {
  Tables tables;
  RETURN_IF_ERROR(AddGeneration(std::exchange(rows, {}), tables));
  RETURN_IF_ERROR(CollectMerges(tables));
  std::erase_if(catalog_.generations, [&](const Generation& generation) {
    return generation.Rows(expiries) == 0 && !Merging(generation);
  });
  RETURN_IF_ERROR(Save(std::move(changes), tables));
  RETURN_IF_ERROR(DeleteUnlisted());
  RETURN_IF_ERROR(FitFilters());
  StartMerges(expiries);
  return absl::OkStatus();
}

absl::Status GenerationSet::AddGeneration(const RowTable& rows, Tables& tables) {
  if (rows.size() == 0) return absl::OkStatus();
  GenerationWriter writer(*database_, shard_, catalog_.next_id++, rows.size());
  rows.ForEach([&](const RowKey& key, std::string_view record) { writer.Add(key, record); });
  ASSIGN_OR_RETURN(WrittenGeneration written, writer.Finish());
  catalog_.generations.push_back(std::move(written.generation));
  tables.push_back(std::move(written.tables));
  return absl::OkStatus();
}

absl::Status GenerationSet::CollectMerges(Tables& tables) {
  std::vector<Generation>& generations = catalog_.generations;
  if (generations.size() > kManyGenerations && !merges_.empty()) merges_.back().Wait();
  for (auto merge = merges_.begin(); merge != merges_.end();) {
    if (!merge->done()) {
      ++merge;
      continue;
    }
    ASSIGN_OR_RETURN(WrittenGeneration written, merge->TakeResult());
    const auto is_input = [&](const Generation& generation) { return merge->Reads(generation); };
    *std::ranges::find_if(generations, is_input) = std::move(written.generation);
    std::erase_if(generations, is_input);
    tables.push_back(std::move(written.tables));
    merge = merges_.erase(merge);
  }
  return absl::OkStatus();
}

absl::Status GenerationSet::Save(std::vector<Change> changes, const Tables& tables) {
  TableWriter values(*database_, KeyFamily::kValues);
  RETURN_IF_ERROR(values.Put(CatalogKey(shard_), ToBytes(catalog_)));
  std::ranges::sort(changes, {}, &Change::name);
  for (const Change& change : changes) {
    RETURN_IF_ERROR(values.Put(ValueKey(shard_, change.name), change.value));
  }
  return database_->Commit(values, tables);
}

// Sweeps every gap in the list, so it also finishes what a crash interrupted.
absl::Status GenerationSet::DeleteUnlisted() {
  std::vector<uint64_t> listed = {catalog_.next_id};
  for (const Generation& generation : catalog_.generations) listed.push_back(generation.id);
  std::ranges::sort(listed);
  uint64_t gap = 0;
  for (const uint64_t id : listed) {
    if (gap < id) {
      RETURN_IF_ERROR(
          database_->DeleteRowFiles(GenerationPrefix(shard_, gap), GenerationPrefix(shard_, id)));
    }
    gap = id + 1;
  }
  return absl::OkStatus();
}

absl::Status GenerationSet::FitFilters() {
  const std::vector<Generation>& generations = catalog_.generations;
  const uint64_t share =
      database_->options().filters / std::max<int64_t>(1, database_->gauges().stores);
  const std::vector<int> folds = PlanFolds(generations, share);
  // A filter is unfolded only with room to spare, or each small generation would reload it.
  const std::vector<int> most_folds = PlanFolds(generations, share / 4 * 3);

  std::map<uint64_t, RowFilter> kept;
  for (size_t i = 0; i < generations.size(); ++i) {
    auto filter = filters_.extract(generations[i].id);
    if (filter && filter.mapped().folds() >= folds[i] && filter.mapped().folds() <= most_folds[i]) {
      kept.insert(std::move(filter));
    }
  }
  filters_ = std::move(kept);
  for (size_t i = 0; i < generations.size(); ++i) {
    if (filters_.contains(generations[i].id)) continue;
    ASSIGN_OR_RETURN(filters_[generations[i].id],
                     RowFilter::Load(*database_, shard_, generations[i], folds[i]));
  }
  UpdateGauges();
  return absl::OkStatus();
}

void GenerationSet::StartMerges(std::span<const Expiry> expiries) {
  while (merges_.size() < kMostMerges) {
    // A merge leaves a tenth of the free disk to checkpoints. One that does not fit is put off.
    uint64_t room = database_->layout().free_bytes() / 10 * 9;
    for (const BackgroundMerge& merge : merges_) room -= std::min(room, merge.input_bytes());
    std::span<const Generation> idle = catalog_.generations;
    for (size_t i = 0; i < catalog_.generations.size(); ++i) {
      if (Merging(catalog_.generations[i])) idle = std::span(catalog_.generations).subspan(i + 1);
    }
    const std::span<const Generation> inputs = PlanMerge(idle, expiries, room);
    if (inputs.empty()) return;
    merges_.emplace_back(*database_, shard_, catalog_.next_id++, inputs, expiries);
  }
}

bool GenerationSet::Merging(const Generation& generation) const {
  return std::ranges::any_of(merges_, [&](const auto& merge) { return merge.Reads(generation); });
}

void GenerationSet::UpdateGauges() {
  std::array<int64_t, 4> now{};
  auto& [generations, rows, filter_bytes, filter_bytes_wanted] = now;
  for (const Generation& generation : catalog_.generations) {
    ++generations;
    rows += static_cast<int64_t>(generation.Rows());
    const int folds = filters_.at(generation.id).folds();
    filter_bytes += static_cast<int64_t>(RowFilter::Bytes(generation, folds));
    filter_bytes_wanted += static_cast<int64_t>(RowFilter::Bytes(generation, 0));
  }
  StoreGauges& all = database_->gauges();
  const std::array gauges = {&all.generations, &all.rows, &all.filter_bytes,
                             &all.filter_bytes_wanted};
  for (size_t i = 0; i < now.size(); ++i) *gauges[i] += now[i] - std::exchange(gauged_[i], now[i]);
}

}  // namespace hindsight
