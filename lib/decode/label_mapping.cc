#include <algorithm>
#include <memory>
#include <vector>

#include "lib/decode/mapping.h"

namespace hindsight {
namespace {

// In `retract`, stands for a row deleted from the table that a Debezium topic follows.
constexpr std::string_view kDeleteWord = "$delete";

WordTable<Verdict> VerdictsOf(const MonitorSettings& monitor, const LabelSource& source) {
  WordTable<Verdict> verdicts;
  verdicts.Add(source.ignore, Verdict::kUndecided);
  verdicts.Add(source.exclude, Verdict::kExcluded);
  verdicts.Add(source.retract, Verdict::kRetracted);
  for (size_t place = 0; place < monitor.classes.size(); ++place) {
    verdicts.Add({monitor.classes[place]},
                 static_cast<Verdict>(static_cast<size_t>(Verdict::kFirstClass) + place));
  }
  if (monitor.classes.empty() && !source.every_event_is) {
    verdicts.Add(source.positive, Verdict::kPositive);
    verdicts.Add(source.negative, Verdict::kNegative);
  }
  return verdicts;
}

class LabelMapping : public Mapping {
 public:
  LabelMapping(const MonitorSettings& monitor, size_t place)
      : Mapping(monitor, monitor.labels.sources[place], EventKind::kLabel),
        monitor_(monitor),
        own_place_(place) {
    const LabelSource& own = monitor.labels.sources[place];
    label_ = AddField("label", own.label, MappedField::Role::kText, !own.every_event_is);
    source_ = AddField("source", own.source);
    retracts_deletes_ = std::ranges::count(own.retract, kDeleteWord) > 0;
    for (const LabelSource& source : monitor.labels.sources) {
      places_.Add({source.name}, verdicts_.size());
      verdicts_.push_back(VerdictsOf(monitor, source));
    }
  }

 private:
  bool TakesDeletes() const override { return retracts_deletes_; }

  std::optional<Verdict> VerdictOf(const Row& row, uint16_t place) const {
    if (row.deleted) return Verdict::kRetracted;
    if (const std::optional<Verdict> verdict = verdicts_[place].Find(row[label_])) return verdict;
    if (const std::optional<bool> fixed = monitor_.labels.sources[place].every_event_is) {
      return *fixed ? Verdict::kPositive : Verdict::kNegative;
    }
    if (IsMissing(row[label_])) return Verdict::kUndecided;
    return std::nullopt;
  }

  void Finish(const Draft& draft) override {
    const uint16_t place = places_.Find(draft.row[source_]).value_or(own_place_);
    const std::optional<Verdict> verdict = VerdictOf(draft.row, place);
    if (!verdict) {
      Fail(draft, RejectReason::kUnknownLabel, label_,
           monitor_.classes.empty()
               ? "has a value that is in none of `positive`, `negative`, `ignore` and `exclude`"
               : "has a value that is in none of `classes`, `ignore` and `exclude`");
      return;
    }
    draft.batch.labels.push_back(
        {draft.key, draft.time, *verdict, place, draft.audit_rate, draft.origin});
    NoteAccepted(draft);
  }

  const MonitorSettings& monitor_;
  uint16_t own_place_;
  Slot label_ = kUnmapped;
  Slot source_ = kUnmapped;
  bool retracts_deletes_ = false;
  WordTable<uint16_t> places_;                // Of the sources, by name.
  std::vector<WordTable<Verdict>> verdicts_;  // By source.
};

}  // namespace

std::unique_ptr<Mapping> MakeLabelMapping(const MonitorSettings& monitor, size_t source) {
  return std::make_unique<LabelMapping>(monitor, source);
}

}  // namespace hindsight
