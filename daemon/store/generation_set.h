#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "daemon/store/generation.h"
#include "daemon/store/merge.h"
#include "daemon/store/row_filter.h"
#include "lib/engine/row_table.h"

namespace hindsight {

// What one shard has on disk, with the filters that guard it and the merges under way. One thread
// drives it. After a failed commit it may only be destroyed.
class GenerationSet {
 public:
  GenerationSet(std::shared_ptr<Database> database, uint16_t shard);
  ~GenerationSet();

  absl::Status Load();

  // Puts into `found` the newest copy of each of these rows that has one. Uses up `keys`.
  absl::Status Find(std::vector<RowKey>& keys, RowTable& found);

  // In one step: adds `rows` as a generation, saves `changes`, replaces the inputs of finished
  // merges by their outputs, and drops the generations that have wholly expired.
  absl::Status Commit(RowTable rows, std::vector<Change> changes, std::span<const Expiry> expiries);

 private:
  using Tables = std::vector<std::unique_ptr<TableWriter>>;

  absl::Status AddGeneration(const RowTable& rows, Tables& tables);
  absl::Status CollectMerges(Tables& tables);
  absl::Status Save(std::vector<Change> changes, const Tables& tables);
  absl::Status DeleteUnlisted();
  absl::Status FitFilters();
  void StartMerges(std::span<const Expiry> expiries);
  bool Merging(const Generation& generation) const;
  void UpdateGauges();

  std::shared_ptr<Database> database_;
  uint16_t shard_;
  Catalog catalog_;
  std::map<uint64_t, RowFilter> filters_;  // By generation.
  std::list<BackgroundMerge> merges_;      // Each of generations newer than those before it read.
  std::array<int64_t, 4> gauged_{};        // This set's share of the database's gauges.
  std::vector<RowKey> admitted_;           // Find's scratch.
};

}  // namespace hindsight
