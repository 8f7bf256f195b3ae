#include <fmt/format.h>

#include <algorithm>

#include "daemon/files/event_file.h"
#include "daemon/setup/mistakes.h"
#include "daemon/setup/yaml_text.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

using MaybeMistake = std::optional<Mistake>;

constexpr size_t kFewestToJudge = 10;

MaybeMistake MismatchedIds(const Evidence& e) {
  const NearMisses& near = e.near_misses;
  const size_t unmatched = e.labels.events - e.joined.size();
  if (near.count > 0 && 10 * near.count >= unmatched) {
    return Mistake{
        fmt::format("The ids of {} labels differ from their predictions' only {}: {} against {}.",
                    near.count, near.difference, YamlText(near.label_id),
                    YamlText(near.prediction_id)),
        "Ids are compared exactly. Map `fields.id` to a field that both sides spell alike."};
  }
  if (e.predictions.events == 0 || !e.predictions.whole || 2 * unmatched <= e.labels.events)
    return std::nullopt;
  return Mistake{
      fmt::format("Most labels find no prediction. A label's id is {}; a prediction's is {}.",
                  YamlText(e.labels.first_id), YamlText(e.predictions.first_id)),
      "Map `fields.id` to the same id on both sides. If their predictions are older than these, "
      "`hindsight import` can load them."};
}

MaybeMistake ImplausibleTimes(std::string_view noun, const StreamEvidence& stream, Time now) {
  constexpr Time kYear1990 = FromMillis(631'152'000'000);
  const bool early = stream.earliest < kYear1990 && stream.latest != kTimeOfUntimedRows;
  const bool future = stream.latest > now + Admission::kMostAhead;
  if (!early && !future && stream.rejected(RejectReason::kBadTime) <= stream.events)
    return std::nullopt;
  return Mistake{
      early || future
          ? fmt::format("The {} are timed from {} to {}{}; the time unit or zone may be wrong.",
                        noun, FormatTime(stream.earliest), FormatTime(stream.latest),
                        future ? ", and those in the future are rejected" : "")
          : fmt::format("Most times of the {} cannot be read.", noun),
      "Set `time_unit` (s, ms, us, ns or excel) or `date_order`, or map `fields.time` to the right "
      "field. A time with no zone is UTC."};
}

MaybeMistake LabelsBeforePredictions(const std::vector<Duration>& delays) {
  if (delays.size() < kFewestToJudge || delays[delays.size() / 2] > -kMinute) return std::nullopt;
  return Mistake{fmt::format("Most labels are timed before their prediction, typically by {}.",
                             RoughDuration(-delays[delays.size() / 2])),
                 "Check the time unit and zone of both sides, and that the label's `fields.time` "
                 "is when the verdict came."};
}

MaybeMistake ShortHorizon(const MonitorSettings& monitor, const std::vector<Duration>& delays) {
  const auto late =
      static_cast<size_t>(delays.end() - std::ranges::upper_bound(delays, monitor.labels.horizon));
  if (20 * late <= delays.size()) return std::nullopt;
  return Mistake{
      fmt::format(
          "{} of {} labels came after the horizon of {}, and would not count. The slowest took {}.",
          late, delays.size(), FormatDuration(monitor.labels.horizon),
          RoughDuration(delays.back())),
      "Lengthen `labels.horizon`, or check the time unit of both sides."};
}

MaybeMistake EchoedDecisions(const Evidence& e) {
  size_t quick = 0;
  size_t flagged = 0;
  size_t differing = 0;
  for (const JoinedLabel& label : e.joined) {
    const bool decided = label.verdict == Verdict::kPositive || label.verdict == Verdict::kNegative;
    if (!decided || !label.delay || std::chrono::abs(*label.delay) > kMinute) continue;
    ++quick;
    flagged += label.flagged ? 1 : 0;
    differing += label.flagged != (label.verdict == Verdict::kPositive) ? 1 : 0;
  }
  if (quick < kFewestToJudge || flagged == 0 || 20 * differing > flagged) return std::nullopt;
  return Mistake{
      fmt::format("{} labels came within seconds of their prediction and copy the model's own "
                  "decision. Judged by them, any model is perfect.",
                  quick - differing),
      "Keep automatic verdicts out, with `labels.filter` or by listing their word under `ignore`."};
}

MaybeMistake ReversedScores(const MonitorSettings& monitor, const Evidence& e) {
  std::vector<double> negatives;
  std::vector<double> positives;
  for (const JoinedLabel& label : e.joined) {
    if (label.verdict == Verdict::kNegative) negatives.push_back(label.score);
    if (label.verdict == Verdict::kPositive) positives.push_back(label.score);
  }
  if (std::min(negatives.size(), positives.size()) < kFewestToJudge) return std::nullopt;
  // Where only flagged rows get negative labels, the missed positives score lower by design.
  const auto unflagged_negative = [](const JoinedLabel& l) {
    return l.verdict == Verdict::kNegative && !l.flagged;
  };
  if (monitor.labels.silence.passed == Silence::kNegative &&
      std::ranges::none_of(e.joined, unflagged_negative))
    return std::nullopt;
  std::ranges::sort(negatives);
  std::ranges::sort(positives);
  const double sign = monitor.score.higher_is_positive ? 1 : -1;
  const auto at = [sign](const std::vector<double>& scores, double share) {
    return sign * scores[static_cast<size_t>((sign > 0 ? share : 1 - share) * (scores.size() - 1))];
  };
  if (at(positives, 0.75) >= at(negatives, 0.5)) return std::nullopt;
  return Mistake{"Most positives score as safer than the typical negative.",
                 fmt::format("Set `score: {{direction: {}}}`, or swap `positive` and `negative`.",
                             sign > 0 ? "lower" : "higher")};
}

MaybeMistake IdleThreshold(const MonitorSettings& monitor, const Evidence& e) {
  constexpr size_t kFewestPredictions = 1000;
  const bool all = e.flagged == e.predictions.events;
  if (!monitor.classes.empty() || e.predictions.events < kFewestPredictions ||
      (e.flagged > 0 && !all))
    return std::nullopt;
  return Mistake{fmt::format("{} of the {} predictions is flagged.", all ? "Every one" : "None",
                             e.predictions.events),
                 "Give `threshold` on the scale of the scores, or list the words for flagged under "
                 "`decision_values`."};
}

MaybeMistake NoNegatives(const MonitorSettings& monitor, const Evidence& e) {
  if (monitor.labels.silence.passed == Silence::kNegative ||
      e.verdicts.contains(Verdict::kNegative) || !e.verdicts.contains(Verdict::kPositive) ||
      e.labels.events < kFewestToJudge)
    return std::nullopt;
  return Mistake{"No label is a negative and silence is unknown, so no row can be a false alarm.",
                 "If good rows never get a label, set `silence: negative`, or `{held: unknown, "
                 "passed: negative}`."};
}

}  // namespace

void FindEventMistakes(const MonitorSettings& monitor, const Evidence& evidence, Time now,
                       std::vector<Mistake>& mistakes) {
  const std::vector<Duration> delays = evidence.SortedDelays();
  for (const MaybeMistake& mistake :
       {MismatchedIds(evidence), ImplausibleTimes("predictions", evidence.predictions, now),
        ImplausibleTimes("labels", evidence.labels, now), LabelsBeforePredictions(delays),
        ShortHorizon(monitor, delays), EchoedDecisions(evidence), ReversedScores(monitor, evidence),
        IdleThreshold(monitor, evidence), NoNegatives(monitor, evidence)}) {
    if (mistake) mistakes.push_back(*mistake);
  }
}

}  // namespace hindsight
