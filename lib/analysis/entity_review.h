// A team that reviews each day's riskiest entities, such as cards, in place of single rows.
//
// Tallies do not know entities, so this reads the records themselves, which only a replay can.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/engine/engine.h"
#include "lib/maturity/label_rules.h"
#include "lib/stats/curves.h"

namespace hindsight {

inline bool ReviewsEntities(const MonitorSettings& settings) {
  return settings.review_capacity && !settings.predictions.entity.empty() &&
         settings.classes.empty();
}

// Within a UTC day an entity has the highest score of its acting predictions. It is positive if any
// of them is, and negative if all are. A row with no entity is one by itself.
class EntityReview {
 public:
  // Takes 48 bytes a prediction, and gives up past `most_bytes`.
  explicit EntityReview(size_t most_bytes) : most_ids_(most_bytes / (sizeof(Id) + sizeof(Case))) {}

  void Note(const EventBatch& batch);

  // What reviewing the monitor's `review_capacity` entities does on each day, once the engine has
  // applied every batch. FailedPrecondition, with the reason, where that cannot be told.
  absl::StatusOr<std::map<Time, CutOff>> ByDay(Engine& engine, Store& store,
                                               const LabelRules& rules) &&;

 private:
  struct Id {
    RowKey key;
    uint64_t entity;
  };
  struct Case {
    uint64_t entity;
    double score;
    int32_t day;
    Outcome outcome;
  };

  absl::StatusOr<std::vector<Case>> ReadCases(Engine& engine, Store& store,
                                              const LabelRules& rules);
  static CutOff ReviewDay(std::span<const Case> by_entity, double capacity);

  size_t most_ids_;
  bool too_many_ = false;
  std::vector<Id> ids_;
};

}  // namespace hindsight
