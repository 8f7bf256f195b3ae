#include "lib/drift/reference.h"

#include <algorithm>
#include <span>

#include "lib/base/text.h"
#include "lib/sketch/score_scale.h"
#include "lib/window/flag_rule.h"

namespace hindsight {
namespace {

void AddToProfile(const MonitorSettings& settings, const EventBatch& batch,
                  const Prediction& prediction, Profile& profile) {
  const ScoreScale scale(settings.score);
  const bool binary = settings.classes.empty();
  const std::span<const double> scores =
      binary ? std::span(&prediction.score, 1)
             : std::span(batch.class_scores)
                   .subspan(prediction.first_class_score, settings.classes.size());
  const size_t predicted = PredictedClass(scale, scores);
  const bool flags = !binary || IsFlagged(settings, prediction);

  profile.scores.resize(scores.size(), ScoreSketch(ScoreSketch::kFine));
  for (size_t i = 0; i < scores.size(); ++i) {
    const Stratum stratum{.flagged = flags && i == predicted};
    profile.scores[i].Add(scale.Key(scores[i]), stratum.column(), 1);
  }
  profile.features.Add(settings, batch, prediction);
}

void SettleProfile(Profile& profile) {
  for (ScoreSketch& scores : profile.scores) scores.Settle();
  profile.features.Settle();
}

// To the midnight nearest the end of the length, and for a day at least.
ChosenReference FirstDays(Time first, Duration length) {
  const Time from = Floor(first, kDay);
  return {Reference::Kind::kFirst,
          {from, std::max(from + kDay, Floor(first + length + kDay / 2, kDay))}};
}

}  // namespace

absl::StatusOr<Profile> Profile::Read(const MonitorSnapshot& monitor, const std::string& model,
                                      Span span) {
  Profile profile;
  profile.scores.resize(std::max<size_t>(1, monitor.settings().classes.size()));
  for (size_t i = 0; i < profile.scores.size(); ++i) {
    RETURN_IF_ERROR(
        monitor.Visit({.model = model, .class_index = i}, span,
                      [&](Span, const Tally& pane) { profile.scores[i].Merge(pane.scores); }));
  }
  RETURN_IF_ERROR(
      monitor.Visit({.model = model, .part = Selection::Part::kFeatures}, span,
                    [&](Span, const Tally& pane) { profile.features.Merge(pane.features); }));
  SettleProfile(profile);
  return profile;
}

void ReferenceFile::Add(const MonitorSettings& settings, const EventBatch& batch) {
  for (const Prediction& prediction : batch.predictions) {
    AddToProfile(settings, batch, prediction, all_);
    if (prediction.model.size == 0) continue;
    const std::string model = DisplayName(batch.View(prediction.model));
    if (by_model_.size() < settings.caps.models || by_model_.contains(model)) {
      AddToProfile(settings, batch, prediction, by_model_[model]);
    }
  }
}

void ReferenceFile::Settle() {
  SettleProfile(all_);
  for (auto& [model, profile] : by_model_) SettleProfile(profile);
}

const Profile& ReferenceFile::Of(std::string_view model) const {
  const auto found = by_model_.find(model);
  return found == by_model_.end() ? all_ : found->second;
}

ChosenReference ChooseReference(const MonitorSnapshot& monitor, std::string_view model,
                                Span window) {
  const Reference& reference = monitor.settings().reference;
  const Time first = monitor.FirstSeen(model);
  switch (reference.kind) {
    case Reference::Kind::kFirst:
      return FirstDays(first, reference.length);
    case Reference::Kind::kPeriod:
      if (first >= reference.to) return FirstDays(first, Reference{}.length);
      return {reference.kind,
              {Floor(reference.from, kDay), Floor(reference.to + kDay - Duration(1), kDay)}};
    case Reference::Kind::kTrailing:
      if (window.from == kNever) return {reference.kind, {kNever, kNever}};
      return {reference.kind,
              {Floor(window.from - reference.length, kDay), Floor(window.from, kDay)}};
    case Reference::Kind::kFile:
      break;
  }
  return {Reference::Kind::kFile};
}

}  // namespace hindsight
