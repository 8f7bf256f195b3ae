// What a model decided of a prediction.
#pragma once

#include <algorithm>
#include <span>

#include "lib/config/settings.h"
#include "lib/event/event.h"
#include "lib/sketch/score_scale.h"

namespace hindsight {

// Of a binary monitor: the event's own decision, or else the threshold's.
inline bool IsFlagged(const MonitorSettings& settings, const Prediction& prediction) {
  return prediction.decision.value_or(
      settings.threshold &&
      ScoreScale(settings.score).Reaches(prediction.score, *settings.threshold));
}

// The place of the likeliest class; of equals, the first.
inline size_t PredictedClass(const ScoreScale& scale, std::span<const double> scores) {
  return std::ranges::max_element(scores, {}, [&](double score) { return scale.Key(score); }) -
         scores.begin();
}

}  // namespace hindsight
