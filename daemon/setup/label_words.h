#pragma once

#include "daemon/setup/profile.h"
#include "lib/config/settings.h"

namespace hindsight {

struct UnknownWords {
  Words words;
  bool stray = false;  // They are rare, and both classes have words without them.
};

// Adds the words of `label`, which may be null, to the source's lists, by their usual meanings.
// `positive` and `negative`, where the user gave them, are those lists in full.
UnknownWords SortLabelWords(const FieldProfile* label, const Words& positive, const Words& negative,
                            LabelSource& source);

}  // namespace hindsight
