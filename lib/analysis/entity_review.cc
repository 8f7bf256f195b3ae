#include "lib/analysis/entity_review.h"

#include <algorithm>

#include "lib/join/contribution.h"
#include "lib/maturity/weigh.h"
#include "lib/sketch/score_scale.h"

namespace hindsight {

void EntityReview::Note(const EventBatch& batch) {
  too_many_ |= ids_.size() + batch.predictions.size() > most_ids_;
  if (too_many_) return std::vector<Id>().swap(ids_);
  for (const Prediction& prediction : batch.predictions) {
    ids_.push_back({prediction.id, prediction.entity != 0 ? prediction.entity : prediction.id.low});
  }
}

absl::StatusOr<std::vector<EntityReview::Case>> EntityReview::ReadCases(Engine& engine,
                                                                        Store& store,
                                                                        const LabelRules& rules) {
  const LabelSettings& labels = rules.settings().labels;
  const ScoreScale scale(rules.settings().score);
  const Epoch epoch{labels.horizon, labels.resolve, labels.complete_from.value_or(kNever)};
  std::ranges::stable_sort(ids_, {},
                           [](const Id& id) { return std::pair(id.key.high, id.key.low); });
  const auto same_key = [](const Id& a, const Id& b) { return a.key == b.key; };
  ids_.erase(std::unique(ids_.begin(), ids_.end(), same_key), ids_.end());

  std::vector<Case> cases;
  cases.reserve(ids_.size());
  Record record;
  Contribution contribution;
  constexpr size_t kAtOnce = 4096;
  for (size_t first = 0; first < ids_.size(); first += kAtOnce) {
    const auto some = std::span(ids_).subspan(first, std::min(kAtOnce, ids_.size() - first));
    std::vector<RowKey> keys(some.size());
    std::ranges::transform(some, keys.begin(), &Id::key);
    const size_t held_before = store.unsaved_bytes();
    RETURN_IF_ERROR(store.Fetch(keys));
    for (const Id& id : some) {
      if (store.Get(id.key).empty()) continue;  // It was rejected.
      record.Clear();
      RETURN_IF_ERROR(FromBytes(store.Get(id.key), record));
      for (auto& row : record.rows) row.epoch = 0;
      Contribute(record, {&epoch, 1}, contribution);
      for (size_t i = 0; i < record.rows.size(); ++i) {
        const Stratum stratum = contribution.rows[i].stratum;
        if (stratum.role == Role::kUnknown) return absl::FailedPreconditionError(kActingUnknown);
        if (stratum.role == Role::kShadow || !rules.IsJudged(stratum)) continue;
        const auto& row = record.rows[i];
        cases.push_back({id.entity, scale.Oriented(row.score),
                         static_cast<int32_t>(Floor(row.time, kDay).time_since_epoch() / kDay),
                         rules.OutcomeOf(stratum)});
      }
    }
    // Lets go of rows that had to come from disk.
    if (store.unsaved_bytes() > held_before) RETURN_IF_ERROR(engine.Checkpoint());
  }
  return cases;
}

CutOff EntityReview::ReviewDay(std::span<const Case> by_entity, double capacity) {
  std::map<double, Bucket> by_score;
  for (auto row = by_entity.begin(); row != by_entity.end();) {
    Case whole = *row;
    for (; row != by_entity.end() && row->entity == whole.entity; ++row) {
      whole.score = std::max(whole.score, row->score);
      if (whole.outcome == Outcome::kNegative || row->outcome == Outcome::kPositive) {
        whole.outcome = row->outcome;
      }
    }
    Bucket& bucket = by_score[whole.score];
    ++bucket.rows;
    bucket.positives += whole.outcome == Outcome::kPositive;
    bucket.negatives += whole.outcome == Outcome::kNegative;
    bucket.unlabelled += whole.outcome == Outcome::kNone;
  }
  Table table;
  for (const auto& [score, bucket] : by_score) table.buckets.push_back(bucket);
  return TopRows(CutOffs(table), capacity);
}

absl::StatusOr<std::map<Time, CutOff>> EntityReview::ByDay(Engine& engine, Store& store,
                                                           const LabelRules& rules) && {
  if (too_many_) return absl::FailedPreconditionError("`memory` is too small to rank the entities");
  if (rules.thin().any()) {
    return absl::FailedPreconditionError("too few rows of one side have an outcome");
  }
  ASSIGN_OR_RETURN(std::vector<Case> cases, ReadCases(engine, store, rules));
  std::ranges::sort(cases, {}, [](const Case& c) { return std::pair(c.day, c.entity); });
  std::map<Time, CutOff> days;
  for (auto first = cases.begin(); first != cases.end();) {
    const auto end = std::ranges::upper_bound(first, cases.end(), first->day, {}, &Case::day);
    days[Time(first->day * kDay)] = ReviewDay({first, end}, *rules.settings().review_capacity);
    first = end;
  }
  return days;
}

}  // namespace hindsight
