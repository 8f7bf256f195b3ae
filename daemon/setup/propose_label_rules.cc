#include "daemon/setup/propose_label_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/setup/evidence.h"

namespace hindsight {
namespace {

Duration RoundHorizonUp(Duration delay) {
  if (delay <= kHour) return kHour;
  for (const int days : {1, 3, 7, 14, 30, 45, 60, 90, 120, 180, 270}) {
    if (delay <= days * kDay) return days * kDay;
  }
  constexpr Duration kYear = 365 * kDay;
  return std::min<int64_t>((delay + kYear - Duration(1)) / kYear, 100) * kYear;
}

// Quick verdicts far outnumber slow ones, so the horizon goes by the slowest, bar an outlier.
DraftNote ProposeHorizon(const Evidence& evidence, Duration& horizon) {
  const std::vector<Duration> delays = evidence.SortedDelays();
  if (delays.empty()) {
    return {evidence.joined.empty()
                ? "no sampled label found its prediction; how long can one take?"
                : "the labels carry no time, so none can be late; how long does one take?",
            true};
  }
  const Duration tail = delays[delays.size() - 1 - delays.size() / 1000];
  horizon = RoundHorizonUp(delays.back() <= 2 * tail ? delays.back() : tail);
  std::string text =
      fmt::format("half the labels came within {}, 90% within {} and all within {}",
                  RoughDuration(delays[delays.size() / 2]),
                  RoughDuration(delays[delays.size() * 9 / 10]), RoughDuration(delays.back()));
  const Duration watched = evidence.labels.latest - evidence.predictions.earliest;
  if (2 * horizon > watched)
    text +=
        fmt::format("; the sample spans only {}, so slower ones may exist", RoughDuration(watched));
  return {text, true};
}

// The lowest score that a negative label has, if only positives are reported below it: the mark of
// a review queue, whose cut-off it then shows.
std::optional<double> LowestReviewedScore(const Evidence& evidence, const ScoreSettings& scale) {
  constexpr size_t kFewest = 10;
  const double sign = scale.higher_is_positive ? 1 : -1;
  std::vector<double> negatives;
  for (const JoinedLabel& label : evidence.joined) {
    if (label.verdict == Verdict::kNegative) negatives.push_back(sign * label.score);
  }
  if (negatives.size() < kFewest || 2 * evidence.joined.size() > evidence.predictions.events)
    return std::nullopt;
  const double lowest = std::ranges::min(negatives);
  const size_t below = std::ranges::count_if(evidence.joined, [&](const JoinedLabel& label) {
    return label.verdict == Verdict::kPositive && sign * label.score < lowest;
  });
  return below >= kFewest ? std::optional(sign * lowest) : std::nullopt;
}

void ProposeReviewQueue(double cutoff, MonitorDraft& draft) {
  MonitorSettings& monitor = draft.monitor;
  monitor.labels.silence = {.passed = Silence::kNegative, .held = Silence::kUnknown};
  draft.notes["labels.silence"] = {
      "only high-risk rows get negative labels, so the rest are taken as good until reported",
      true};
  if (!draft.notes.contains("threshold")) return;  // The user gave it.
  monitor.threshold = cutoff;
  draft.notes["threshold"] = {"where the negative labels begin; use the cut-off that you act on",
                              true};
}

DraftNote ProposeSilence(const Evidence& evidence, SilenceRule& silence) {
  if (evidence.verdicts.contains(Verdict::kPositive) &&
      !evidence.verdicts.contains(Verdict::kNegative)) {
    silence = {.passed = Silence::kNegative, .held = Silence::kNegative};
    return {
        "every label is a positive, so a row with none is taken as negative; if flagged rows are "
        "stopped, write {held: unknown, passed: negative}",
        true};
  }
  return {
      "a row with no label stays out of the matrix; where good rows never get one, as with card "
      "payments, write {held: unknown, passed: negative}",
      true};
}

}  // namespace

void ProposeLabelRules(EventSupply& supply, MonitorDraft& draft) {
  LabelSettings& labels = draft.monitor.labels;
  labels.horizon = 30 * kDay;
  const absl::StatusOr<Evidence> evidence = GatherEvidence(draft.monitor, supply);
  draft.notes["labels.horizon"] =
      evidence.ok()
          ? ProposeHorizon(*evidence, labels.horizon)
          : DraftNote{"the delays could not be measured; `hindsight check` says why", true};
  if (!evidence.ok() || !draft.monitor.classes.empty()) return;
  draft.notes["labels.silence"] = ProposeSilence(*evidence, labels.silence);
  if (const auto cutoff = LowestReviewedScore(*evidence, draft.monitor.score))
    ProposeReviewQueue(*cutoff, draft);
}

}  // namespace hindsight
