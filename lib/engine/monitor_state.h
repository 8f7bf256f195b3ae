#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/engine/books.h"
#include "lib/engine/counter.h"
#include "lib/engine/engine.h"

namespace hindsight {

// One monitor within the engine. It admits each event, which is where everything that depends on
// the order of events is decided, and adds it to its record.
class MonitorState {
 public:
  explicit MonitorState(uint32_t id) : id_(id), books_(id) {}
  static absl::StatusOr<std::unique_ptr<MonitorState>> Load(uint32_t id, const SavedValues& saved);

  // Only after CheckChange has passed, and before anything else.
  void Configure(std::shared_ptr<const MonitorSettings> settings, Time clock);

  absl::Status Apply(const EventBatch& batch, const Admission& admission, Store& store);
  void Foresee(Time clock);
  void Expire(Time as_of);
  void ExpireRemoved(Time as_of);  // For a monitor that has left the config. It needs no settings.
  void RecordLoss(Loss loss) { books_.ledger.losses.push_back(std::move(loss)); }
  void RecordTrimmedLabels(Time oldest);
  void RecordImportedLabels(Span span);

  std::shared_ptr<const MonitorSnapshot> TakeSnapshot(std::shared_ptr<const SavedValues> saved);
  absl::Status Save(const SavedValues& saved, std::vector<Change>& changes);

  uint32_t id() const { return id_; }
  const Books& books() const { return books_; }

 private:
  // Counts the event as read, and says whether it goes on to its record.
  bool Admit(StreamCounts& counts, Time time, const Origin& origin,
             const Admission& admission) const;
  absl::Status AddPrediction(const EventBatch& batch, const Prediction& prediction,
                             const Admission& admission, Store& store);
  absl::Status AddLabel(const Label& label, const Admission& admission, Store& store);
  absl::Status LoadRecord(const RowKey& key, const Admission& admission, Store& store);
  void SaveRecord(const RowKey& key, Time time, Store& store);

  void AppendRow(const EventBatch& batch, const Prediction& prediction, std::string_view model,
                 uint64_t model_hash, const Admission& admission);
  // `field` is a place in Admission::granted.
  Places::Limit LimitOf(const Admission& admission, size_t cap, size_t field) const;
  void PlaceInSlices(const EventBatch& batch, const Prediction& prediction,
                     const Admission& admission, KeptPrediction& row);
  uint8_t SideOf(std::string_view action, double score);
  void MoveLayout();
  void Regroup();

  uint32_t id_;
  Books books_;
  std::shared_ptr<const MonitorSettings> settings_;
  std::optional<Counter> counter_;
  std::vector<uint32_t> source_ids_;  // By place in the settings.
  Time clock_ = kNever;
  Time stale_before_ = kNever;
  Time fine_since_ = kNever;  // No pane finer than a day starts earlier.

  // Reused from event to event.
  std::vector<RowKey> keys_;
  Record record_;
  Contribution before_;
  Contribution after_;
  ByteWriter writer_;
};

}  // namespace hindsight
