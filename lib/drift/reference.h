// What a window is compared with.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/engine/snapshot.h"
#include "lib/sketch/feature_tally.h"
#include "lib/sketch/score_sketch.h"

namespace hindsight {

// All that drift looks at in a set of predictions, settled.
struct Profile {
  static absl::StatusOr<Profile> Read(const MonitorSnapshot& monitor, const std::string& model,
                                      Span span);

  std::vector<ScoreSketch> scores;  // One, or one for each class. Columns are strata.
  FeatureTally features;
};

// The predictions in a `file` reference. Their ids, times and labels play no part.
class ReferenceFile {
 public:
  void Add(const MonitorSettings& settings, const EventBatch& batch);
  void Settle();

  // That model's rows or, where the file has none, all.
  const Profile& Of(std::string_view model) const;

 private:
  std::map<std::string, Profile, std::less<>> by_model_;
  Profile all_;
};

struct ChosenReference {
  Reference::Kind kind = Reference::Kind::kFirst;
  Span span{kNever, kNever};  // Of no use for a file.

  bool Overlaps(Span window) const { return window.from < span.to && span.from < window.to; }
};

// The config's reference in whole UTC days, since that is how panes last. A model that is newer
// than a fixed period gets its own first days instead.
ChosenReference ChooseReference(const MonitorSnapshot& monitor, std::string_view model,
                                Span window);

}  // namespace hindsight
