// Merging generations keeps their number logarithmic, and gives back the disk of rows that have
// expired or been revised.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <span>
#include <vector>

#include "daemon/store/generation.h"

namespace hindsight {

// The oldest neighbours among `generations` that are worth merging and fit in `room` bytes, if any:
// one with all that follow it once they are three times its size, so that a row is rewritten once
// for each fourfold growth; or one alone once a quarter of it has expired.
std::span<const Generation> PlanMerge(std::span<const Generation> generations,
                                      std::span<const Expiry> expiries, uint64_t room);

// Writes one generation from several, on a thread of its own. Destroying it abandons the work.
class BackgroundMerge {
 public:
  BackgroundMerge(Database& database, uint16_t shard, uint64_t id,
                  std::span<const Generation> inputs, std::span<const Expiry> expiries);
  ~BackgroundMerge() { abandoned_ = true; }

  bool Reads(const Generation& generation) const;
  uint64_t input_bytes() const;
  bool done() const { return result_.wait_for(Duration(0)) == std::future_status::ready; }
  void Wait() const { result_.wait(); }
  absl::StatusOr<WrittenGeneration> TakeResult() { return result_.get(); }

 private:
  absl::StatusOr<WrittenGeneration> Run(Database& database, uint16_t shard, uint64_t id) const;

  std::vector<Generation> inputs_;  // Oldest first.
  std::vector<Expiry> expiries_;
  std::atomic<bool> abandoned_;
  std::future<absl::StatusOr<WrittenGeneration>> result_;  // Last, as destroying it joins.
};

}  // namespace hindsight
