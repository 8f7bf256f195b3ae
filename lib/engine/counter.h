#pragma once

#include <absl/container/flat_hash_map.h>

#include "lib/engine/books.h"
#include "lib/sketch/score_scale.h"

namespace hindsight {

// Keeps a monitor's panes equal to the sum of its records' contributions.
class Counter {
 public:
  // Both outlive the counter.
  Counter(const MonitorSettings& settings, Books& books);

  // Takes away `before` and adds `after`, which are of `record` before and after an event.
  void Recount(const Record& record, const Contribution& before, const Contribution& after);
  // Features are counted once, on arrival, and never stored with the row.
  void CountFeatures(const KeptPrediction& row, const EventBatch& batch,
                     const Prediction& prediction);

  // Merges panes that the layout, or a reference that now starts earlier, no longer keeps apart.
  void Regroup(Time fine_since);
  void NoteFirstDays();
  void EvictModel(uint32_t place);
  void EvictSliceValue(uint32_t slice, uint32_t place);

 private:
  Time Home(const Series& series, Time time) const;
  bool InReference(uint32_t model, Time day) const;
  void CountRow(const Record& record, const KeptPrediction& row, const Standing& standing,
                int sign);
  void CountInSeries(const Record& record, const KeptPrediction& row, uint32_t class_index,
                     const auto& add);
  void CountPair(const Record& record, const Contribution& contribution, size_t a, size_t b,
                 int sign);

  const MonitorSettings& settings_;
  Books& books_;
  ScoreScale scale_;
  absl::flat_hash_map<uint32_t, Time> first_times_;  // By model place.
};

}  // namespace hindsight
