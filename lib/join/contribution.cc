#include "lib/join/contribution.h"

#include <algorithm>
#include <tuple>

namespace hindsight {
namespace {

// The one row that passes `test`, or null.
const KeptPrediction* OnlyRow(const Record& record, const auto& test) {
  const auto first = std::ranges::find_if(record.rows, test);
  const bool only = first != record.rows.end() && std::none_of(first + 1, record.rows.end(), test);
  return only ? &*first : nullptr;
}

const KeptPrediction* ActingRow(const Record& record) {
  if (record.rows.size() == 1) return record.rows.data();
  if (const KeptPrediction* row =
          OnlyRow(record, [](const KeptPrediction& r) { return r.says_acting; }))
    return row;
  const bool any_says = std::ranges::any_of(record.rows, &KeptPrediction::says_acting);
  return OnlyRow(record,
                 [&](const KeptPrediction& r) { return r.champion && r.says_acting == any_says; });
}

Time TimeFor(const KeptLabel& label, const KeptPrediction& row) {
  return label.time == kNever ? row.time : label.time;
}

bool InTime(const KeptLabel& label, const KeptPrediction& row, const Epoch& epoch) {
  return TimeFor(label, row) - row.time <= epoch.horizon;
}

// The labels that count for one row: those in time that their source has not since retracted.
class CountingLabels {
 public:
  CountingLabels(const Record& record, const KeptPrediction& row, const Epoch& epoch)
      : record_(record),
        row_(row),
        epoch_(epoch),
        any_retraction_(
            std::ranges::count(record.labels, Verdict::kRetracted, &KeptLabel::verdict) > 0) {}

  void ForEach(const auto& visit) const {
    for (const KeptLabel& label : record_.labels) {
      if (label.verdict != Verdict::kRetracted && InTime(label, row_, epoch_) &&
          !Retracted(label)) {
        visit(label, TimeFor(label, row_));
      }
    }
  }

 private:
  bool Retracted(const KeptLabel& label) const {
    return any_retraction_ && std::ranges::any_of(record_.labels, [&](const KeptLabel& other) {
             return other.verdict == Verdict::kRetracted && other.source == label.source &&
                    InTime(other, row_, epoch_) && TimeFor(other, row_) >= TimeFor(label, row_);
           });
  }

  const Record& record_;
  const KeptPrediction& row_;
  const Epoch& epoch_;
  bool any_retraction_;
};

Verdict Decide(const CountingLabels& labels, Resolve resolve) {
  // Verdicts are numbered so that the larger wins a tie.
  std::pair latest{kNever, Verdict::kUndecided};
  bool any_positive = false;
  labels.ForEach([&](const KeptLabel& label, Time time) {
    latest = std::max(latest, {time, label.verdict});
    any_positive |= label.verdict == Verdict::kPositive;
  });
  const bool overruled =
      resolve == Resolve::kAnyPositive && any_positive && latest.second == Verdict::kNegative;
  return overruled ? Verdict::kPositive : latest.second;
}

Outcome OutcomeOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::kUndecided:
      return Outcome::kNone;
    case Verdict::kNegative:
      return Outcome::kNegative;
    case Verdict::kExcluded:
      return Outcome::kExcluded;
    default:
      return Outcome::kPositive;
  }
}

void ApplyLabels(const Record& record, const KeptPrediction& row, const Epoch& epoch,
                 Standing& standing) {
  const CountingLabels labels(record, row, epoch);
  standing.verdict = Decide(labels, epoch.resolve);

  std::pair<Time, uint32_t> first{kForever, 0};
  double audit_rate = 0;
  labels.ForEach([&](const KeptLabel& label, Time) {
    if (label.verdict == standing.verdict) first = std::min(first, {label.time, label.source});
    audit_rate = std::max(audit_rate, label.audit_rate);
  });
  if (first.first != kForever) std::tie(standing.first_label, standing.source) = first;
  if (standing.audit_rate == 0) standing.audit_rate = audit_rate;
}

// The draw is of the id, so any of its predictions may carry the rate.
double PredictedAuditRate(const Record& record, const KeptPrediction* acting) {
  if (acting != nullptr && acting->audit_rate > 0) return acting->audit_rate;
  return std::ranges::max(record.rows, {}, &KeptPrediction::audit_rate).audit_rate;
}

}  // namespace

void Contribute(const Record& record, std::span<const Epoch> epochs, Contribution& into) {
  into.rows.clear();
  into.late = into.unmatched = into.after_clock = 0;
  if (record.rows.empty()) {
    for (const KeptLabel& label : record.labels) {
      ++(record.predicted_after_clock && label.time == kNever ? into.after_clock : into.unmatched);
    }
    return;
  }

  const KeptPrediction* const acting = ActingRow(record);
  const double audit_rate = PredictedAuditRate(record, acting);
  for (const KeptPrediction& row : record.rows) {
    const Epoch& epoch = epochs[row.epoch];
    const KeptPrediction& decider = acting != nullptr ? *acting : row;
    Standing& standing = into.rows.emplace_back();
    standing.audit_rate = audit_rate;
    if (!record.labels.empty()) ApplyLabels(record, row, epoch, standing);
    const Stratum stratum{
        .outcome = OutcomeOf(standing.verdict),
        .flagged = row.flagged,
        .role = acting == nullptr ? Role::kUnknown
                : acting == &row  ? Role::kActing
                                  : Role::kShadow,
        .side = decider.side,
        .held = decider.held,
        .doubtful = row.time<epoch.complete_from, .audited = standing.audit_rate> 0};
    standing.stratum = Stratum::Of(stratum.column());  // One store, not one for each field.
  }
  for (const KeptLabel& label : record.labels) {
    into.late += std::ranges::none_of(record.rows, [&](const KeptPrediction& row) {
      return InTime(label, row, epochs[row.epoch]);
    });
  }
}

}  // namespace hindsight
