#include "daemon/store/merge.h"

#include <algorithm>
#include <memory>

#include "lib/join/stamp.h"

namespace hindsight {

std::span<const Generation> PlanMerge(std::span<const Generation> generations,
                                      std::span<const Expiry> expiries, uint64_t room) {
  uint64_t rows = 0;  // Of the generation in hand and those that follow.
  uint64_t bytes = 0;
  for (const Generation& generation : generations) {
    rows += generation.Rows(expiries);
    bytes += generation.bytes;
  }
  for (; !generations.empty(); generations = generations.subspan(1)) {
    const Generation& oldest = generations.front();
    const uint64_t live = oldest.Rows(expiries);
    if (rows >= 4 * live && bytes <= room) return generations;
    if (4 * live <= 3 * oldest.Rows() && oldest.bytes <= room) return generations.first(1);
    rows -= live;
    bytes -= oldest.bytes;
  }
  return {};
}

BackgroundMerge::BackgroundMerge(Database& database, uint16_t shard, uint64_t id,
                                 std::span<const Generation> inputs,
                                 std::span<const Expiry> expiries)
    : inputs_(inputs.begin(), inputs.end()),
      expiries_(expiries.begin(), expiries.end()),
      result_(std::async(std::launch::async, &BackgroundMerge::Run, this, std::ref(database), shard,
                         id)) {}

bool BackgroundMerge::Reads(const Generation& generation) const {
  return std::ranges::count(inputs_, generation.id, &Generation::id) > 0;
}

uint64_t BackgroundMerge::input_bytes() const {
  uint64_t bytes = 0;
  for (const Generation& input : inputs_) bytes += input.bytes;
  return bytes;
}

absl::StatusOr<WrittenGeneration> BackgroundMerge::Run(Database& database, uint16_t shard,
                                                       uint64_t id) const {
  uint64_t rows = 0;
  std::vector<std::unique_ptr<GenerationReader>> readers;  // Newest first, so that it wins a tie.
  for (const Generation& input : inputs_) {
    rows += input.Rows(expiries_);
    auto reader = std::make_unique<GenerationReader>(database, shard, input);
    const bool has_rows = reader->Next();
    RETURN_IF_ERROR(reader->status());
    if (has_rows) readers.insert(readers.begin(), std::move(reader));
  }

  GenerationWriter writer(database, shard, id, rows);
  std::optional<RowKey> previous;
  while (!readers.empty() && writer.ok()) {
    if (abandoned_) return absl::CancelledError("the store has closed");
    const auto least = std::ranges::min_element(readers, {}, &GenerationReader::key);
    GenerationReader& reader = **least;
    if (std::exchange(previous, reader.key()) != reader.key()) {
      const Stamp stamp = StampOf(reader.record());
      if (!IsExpired(stamp.monitor, stamp.newest, expiries_)) {
        writer.Add(reader.key(), reader.record());
      }
    }
    if (reader.Next()) continue;
    RETURN_IF_ERROR(reader.status());
    readers.erase(least);
  }
  return writer.Finish();
}

}  // namespace hindsight
