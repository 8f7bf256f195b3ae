#include "lib/drift/window_drift.h"

#include <algorithm>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {
namespace {

bool LacksActing(const Profile& profile) {
  return !profile.scores.empty() &&
         std::ranges::any_of(profile.scores.front().entries(),
                             [](const SparseCounts::Entry& entry) {
                               return Stratum::Of(entry.column).role == Role::kUnknown;
                             });
}

void WithholdVerdicts(std::string_view reason, ProfileDrift& result) {
  for (std::vector<Drift>* list : {&result.columns, &result.signals}) {
    for (Drift& drift : *list) {
      drift.drifted.reset();
      drift.reason = reason;
    }
  }
}

}  // namespace

ModelDrift::ModelDrift(const MonitorSnapshot& monitor, std::string model)
    : monitor_(monitor), model_(std::move(model)) {}

absl::StatusOr<WindowDrift> ModelDrift::Of(const Window& window) {
  const MonitorSettings& settings = monitor_.settings();
  const Span span = monitor_.Fresh(window);
  const ChosenReference chosen = ChooseReference(monitor_, model_, span);
  ASSIGN_OR_RETURN(const Profile* reference, ReferenceProfile(chosen));
  ASSIGN_OR_RETURN(const Profile current, Profile::Read(monitor_, model_, span));

  const Criteria criteria = Criteria::For(settings, window);
  if (model_ == kActingName && (LacksActing(current) || LacksActing(*reference))) {
    WindowDrift drift{CompareProfiles(settings, {}, {}, criteria), model_, window, chosen};
    WithholdVerdicts("some ids have several predictions and none is known to act", drift);
    return drift;
  }
  WindowDrift drift{CompareProfiles(settings, *reference, current, criteria), model_, window,
                    chosen};
  if (chosen.Overlaps(span)) WithholdVerdicts("the window overlaps the reference", drift);
  drift.volume_ratio = VolumeRatio(drift, span);
  return drift;
}

absl::StatusOr<const Profile*> ModelDrift::ReferenceProfile(const ChosenReference& reference) {
  if (reference.kind == Reference::Kind::kFile) {
    const auto& file = monitor_.settings().reference.rows;
    if (file == nullptr) return &read_profile_;
    return &file->Of(model_ == kActingName ? monitor_.settings().champion : model_);
  }
  if (read_span_ != reference.span) {
    ASSIGN_OR_RETURN(read_profile_, Profile::Read(monitor_, model_, reference.span));
    read_span_ = reference.span;
  }
  return &read_profile_;
}

std::optional<double> ModelDrift::VolumeRatio(const WindowDrift& drift, Span window) const {
  const Time first = monitor_.FirstSeen(model_);
  const auto days = [&](Span span) {
    return ToDays(std::min(span.to, monitor_.as_of()) - std::max(span.from, first));
  };
  if (drift.reference_rows == 0 || days(drift.reference.span) <= 0 || days(window) <= 0)
    return std::nullopt;
  return drift.rows / days(window) / (drift.reference_rows / days(drift.reference.span));
}

}  // namespace hindsight
