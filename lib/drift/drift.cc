#include "lib/drift/drift.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/base/text.h"
#include "lib/drift/distances.h"
#include "lib/sketch/feature_sketch.h"

namespace hindsight {
namespace {

constexpr std::string_view kScoreName = "score";

// Starts a comparison: not drifted so far, or with too few rows to say.
Drift DriftOf(std::string_view name, double reference_rows, double rows) {
  Drift drift{.name = std::string(name), .rows = rows, .reference_rows = reference_rows};
  if (std::min(rows, reference_rows) >= kLeastDriftRows) {
    drift.drifted = false;
  } else {
    drift.reason = fmt::format("the {} has under {} rows",
                               rows < kLeastDriftRows ? "window" : "reference", kLeastDriftRows);
  }
  return drift;
}

void Judge(std::span<const DriftBin> bins, const Criteria& criteria, Drift& drift) {
  const DriftBin total = Total(bins);
  if (drift.drifted == false && std::min(total.reference, total.current) >= kLeastDriftRows) {
    drift.drifted = BinsDiffer(bins, criteria);
  }
}

void MeasureBins(std::vector<DriftBin> bins, Drift& drift) {
  drift.bins = std::move(bins);
  drift.psi = drift.effect = Psi(drift.bins);
  drift.js = JensenShannon(drift.bins);
}

void CompareValues(const Distribution& reference, const Distribution& current,
                   const ScoreScale& scale, const Criteria& criteria, Drift& drift) {
  if (reference.rows == 0 || current.rows == 0) return;
  const std::vector<Point> points = Align(reference, current, scale);
  MeasureBins(DecileBins(points), drift);
  drift.ks = KolmogorovSmirnov(points);
  drift.wasserstein = Wasserstein(points);

  std::vector<DriftBin> telling = drift.bins;
  for (DriftBin& bin : telling) {
    bin.reference *= reference.telling_rows / reference.rows;
    bin.current *= current.telling_rows / current.rows;
  }
  Judge(telling, criteria, drift);
}

Drift CompareScores(std::string_view name, const Distribution& reference,
                    const Distribution& current, const MonitorSettings& settings,
                    const Criteria& criteria) {
  Drift drift = DriftOf(name, reference.rows, current.rows);
  // A prediction with no score is rejected.
  if (current.rows > 0) drift.absence = {0, 0};
  if (reference.rows > 0) drift.reference_absence = {0, 0};
  CompareValues(reference, current, ScoreScale(settings.score), criteria, drift);
  return drift;
}

double AbsentRows(const FeatureSketch& sketch) { return sketch.missing + sketch.wrong_type; }

Absence AbsenceIn(const FeatureSketch& sketch, double rows) {
  if (rows == 0) return {};
  return {sketch.missing / rows, sketch.wrong_type / rows};
}

Drift CompareNumbers(std::string_view name, const FeatureSketch& reference,
                     const FeatureSketch& current, const Criteria& criteria) {
  const Distribution then = Distribution::Of(reference.numbers);
  const Distribution now = Distribution::Of(current.numbers);
  Drift drift = DriftOf(name, then.rows + AbsentRows(reference), now.rows + AbsentRows(current));
  if (drift.rows == 0 || drift.reference_rows == 0) return drift;
  CompareValues(then, now, NumberSketch::Scale(), criteria, drift);

  const std::array<DriftBin, 2> presence = {
      {{"", then.rows, now.rows}, {"", AbsentRows(reference), AbsentRows(current)}}};
  drift.effect = std::max(drift.effect, Psi(presence));
  Judge(presence, criteria, drift);

  if (then.rows == 0) return drift;
  double outside = 0;
  for (const Distribution::Atom& atom : now.atoms) {
    if (atom.key < reference.numbers.lowest_key() || atom.key > reference.numbers.highest_key()) {
      outside += atom.rows;
    }
  }
  drift.out_of_range = outside / drift.rows;
  return drift;
}

Drift CompareCounts(std::string_view name, std::vector<DriftBin> bins, const Criteria& criteria) {
  const DriftBin total = Total(bins);
  Drift drift = DriftOf(name, total.reference, total.current);
  if (drift.rows == 0 || drift.reference_rows == 0) return drift;
  MeasureBins(std::move(bins), drift);
  Judge(drift.bins, criteria, drift);
  return drift;
}

Drift CompareCategories(std::string_view name, const FeatureSketch& reference,
                        const FeatureSketch& current, size_t cap, const Criteria& criteria) {
  Drift drift = CompareCounts(name, CategoryBins(reference, current, cap), criteria);
  const std::optional<double> unseen = UnseenRows(reference.categories, current.categories);
  if (unseen && drift.psi) drift.unseen = *unseen / drift.rows;
  return drift;
}

// A feature that is named like a score, or like a signal, gets a name of its own.
std::string NameOfFeature(const Feature& feature) {
  const bool taken = feature.path == kScoreName || feature.path.starts_with("score[") ||
                     feature.path.starts_with('(');
  return DisplayName(taken ? "feature " + feature.path : feature.path);
}

Drift CompareFeature(const Feature& feature, const Profile& reference, const Profile& current,
                     size_t cap, const Criteria& criteria) {
  const FeatureSketch empty;
  const auto sketch_in = [&](const Profile& profile) {
    const FeatureSketch* sketch = profile.features.Find(feature);
    return sketch == nullptr ? &empty : sketch;
  };
  const FeatureSketch& then = *sketch_in(reference);
  const FeatureSketch& now = *sketch_in(current);
  const std::string name = NameOfFeature(feature);
  Drift drift = feature.numeric ? CompareNumbers(name, then, now, criteria)
                                : CompareCategories(name, then, now, cap, criteria);
  if (drift.reference_rows > 0 && AbsentRows(then) == drift.reference_rows) {
    drift = {name, drift.rows, drift.reference_rows, std::nullopt,
             "the reference has no value of this feature"};
  }
  drift.absence = AbsenceIn(now, drift.rows);
  drift.reference_absence = AbsenceIn(then, drift.reference_rows);
  return drift;
}

Distribution ScoresIn(const Profile& profile, size_t class_index, bool flagged_only = false) {
  if (class_index >= profile.scores.size()) return {};
  return Distribution::OfScores(profile.scores[class_index], flagged_only);
}

void AddBinaryScores(const MonitorSettings& settings, const Profile& reference,
                     const Profile& current, const Criteria& criteria, ProfileDrift& result) {
  Drift all =
      CompareScores(kScoreName, ScoresIn(reference, 0), ScoresIn(current, 0), settings, criteria);
  Drift tail = CompareScores("(flagged scores)", ScoresIn(reference, 0, true),
                             ScoresIn(current, 0, true), settings, criteria);
  Drift rate =
      CompareRates("(flag rate)", {tail.reference_rows / all.reference_rows, all.reference_rows},
                   {tail.rows / all.rows, all.rows}, criteria);
  result.columns.push_back(std::move(all));
  result.signals.push_back(std::move(tail));
  result.signals.push_back(std::move(rate));
}

void AddClassScores(const MonitorSettings& settings, const Profile& reference,
                    const Profile& current, const Criteria& criteria, ProfileDrift& result) {
  std::vector<DriftBin> predicted;
  for (size_t i = 0; i < settings.classes.size(); ++i) {
    const std::string name = DisplayName(settings.classes[i]);
    result.columns.push_back(CompareScores(fmt::format("{}[{}]", kScoreName, name),
                                           ScoresIn(reference, i), ScoresIn(current, i), settings,
                                           criteria));
    predicted.push_back({name, ScoresIn(reference, i, true).rows, ScoresIn(current, i, true).rows});
  }
  result.signals.push_back(CompareCounts("(predicted class)", std::move(predicted), criteria));
}

Drift CorrelationDrift(std::vector<CorrelationShift> pairs, const ProfileDrift& whole) {
  Drift drift = DriftOf("(correlation)", whole.reference_rows, whole.rows);
  if (!pairs.empty()) {
    drift.psi = drift.effect = pairs.front().psi;
    drift.drifted = pairs.front().drifted;
  } else if (drift.drifted) {
    drift.drifted.reset();
    drift.reason = "no pair of features has enough rows and an unchanged spread";
  }
  drift.pairs = std::move(pairs);
  return drift;
}

}  // namespace

ProfileDrift CompareProfiles(const MonitorSettings& settings, const Profile& reference,
                             const Profile& current, const Criteria& criteria) {
  ProfileDrift result;
  (settings.classes.empty() ? AddBinaryScores : AddClassScores)(settings, reference, current,
                                                                criteria, result);
  result.rows = result.columns.front().rows;
  result.reference_rows = result.columns.front().reference_rows;
  if (std::ranges::count(settings.features, true, &Feature::numeric) > 1) {
    result.signals.push_back(CorrelationDrift(
        CompareCorrelations(settings.features, reference.features, current.features, criteria),
        result));
  }
  for (const Feature& feature : settings.features) {
    result.columns.push_back(
        CompareFeature(feature, reference, current, settings.caps.categories, criteria));
  }
  std::ranges::stable_sort(result.columns, std::greater(), [](const Drift& drift) {
    return std::pair(drift.drifted == true, drift.effect);
  });
  return result;
}

Drift CompareRates(std::string_view name, Share reference, Share current,
                   const Criteria& criteria) {
  Drift drift = DriftOf(name, reference.rows, current.rows);
  if (reference.rows > 0) drift.reference_rate = reference.value;
  if (current.rows > 0) drift.rate = current.value;
  if (drift.drifted) drift.drifted = RatesDiffer(reference, current, criteria);
  return drift;
}

}  // namespace hindsight
