// The flags that stand in for a config, shared by `init` and `replay`.
#pragma once

#include <vector>

#include "daemon/cli/command.h"
#include "daemon/setup/draft.h"

namespace hindsight {

inline std::vector<Flag> DeclareDraftFlags(DraftHints& hints) {
  std::vector<Flag> flags = {
      {"--score", "The score's field; repeat it for several models, or for each class",
       &hints.scores},
      {"--label", "The label's field", &hints.label},
      {"--id", "The id's field", &hints.id},
      {"--time", "The field with the prediction's time", &hints.time},
      {"--model", "The field with the model's name", &hints.model},
      {"--threshold", "Scores at or past it are flagged", &hints.threshold},
      {"--score-kind",
       "A raw score is any number",
       &hints.score_kind,
       false,
       {"probability", "raw"}},
      {"--direction", "Which scores mean positive", &hints.direction, false, {"higher", "lower"}},
      {"--positive", "A label that means positive", &hints.positive},
      {"--negative", "A label that means negative", &hints.negative},
      {"--classes", "Multiclass: the labels, in the order of the scores", &hints.classes},
      {"--slice", "A field to break the figures down by", &hints.slices}};
  for (Flag& flag : flags) flag.one_at_a_time = flag.name != "--classes";
  return flags;
}

}  // namespace hindsight
