#include "daemon/cluster/claims.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "lib/base/text.h"
#include "lib/engine/engine.h"
#include "lib/window/pane_layout.h"

namespace hindsight {
namespace {

constexpr size_t kMostClaimsAtOnce = 4096;

// Gathers the claims of one field.
class Claimant {
 public:
  Claimant(const Charter& charter, CappedField field, size_t cap, const MonitorSettings& monitor,
           Time wall)
      : places_(charter.PlacesOf(field)), claims_{std::move(field), {cap}} {
    Duration longest{};
    for (const Window& window : monitor.windows)
      longest = std::max(longest, window.length.value_or(longest));
    if (longest > Duration{}) {
      claims_.limit.stale_before = PaneLayout::WindowStart(wall, longest);
      renew_every_ = PaneLayout::WidthFor(longest);
    }
    room_ = {places_.Room(kNever, claims_.limit), places_.Room(kForever, claims_.limit)};
  }

  void Note(std::string_view text, Time time) {
    if (text.empty()) return;
    const uint64_t hash = StableHash(text);
    const bool recent = time >= claims_.limit.stale_before;
    const Places::Place* place = places_.Find(hash);
    if (place != nullptr && !(recent && IsRenewal(*place, time))) return;
    if (const auto known = claimed_.find(hash); known != claimed_.end()) {
      Time& latest = claims_.values[known->second].time;
      latest = std::max(latest, time);
    } else if (claimed_.size() < kMostClaimsAtOnce && (place != nullptr || new_ < room_[recent])) {
      new_ += place == nullptr;
      claimed_[hash] = claims_.values.size();
      claims_.values.push_back({DisplayName(text), hash, time});
    }
  }

  PlaceClaims Take() && { return std::move(claims_); }

 private:
  // Staleness is judged at the edges of the longest window's panes, so once a pane is enough.
  bool IsRenewal(const Places::Place& place, Time time) const {
    return renew_every_ && time > place.last && Floor(time, *renew_every_) > place.last;
  }

  const Places& places_;
  PlaceClaims claims_;
  std::optional<Duration> renew_every_;
  std::array<size_t, 2> room_{};  // For old values, and for recent ones.
  size_t new_ = 0;
  absl::flat_hash_map<uint64_t, size_t> claimed_;  // Where each is among the claims.
};

}  // namespace

std::optional<Proposal> ClaimsFor(const Charter& charter, const MonitorSettings& monitor,
                                  const EventBatch& batch, Time wall) {
  const auto claims_of = [&](const std::string& path, size_t cap, const auto& text_of) {
    Claimant claimant(charter, {monitor.name, path}, cap, monitor, wall);
    for (const Prediction& prediction : batch.predictions) {
      if (prediction.time <= wall + Admission::kMostAhead)
        claimant.Note(text_of(prediction), prediction.time);
    }
    return std::move(claimant).Take();
  };
  PlaceClaims claims = claims_of("", monitor.caps.models, [&](const Prediction& prediction) {
    return prediction.model.size > 0 ? batch.View(prediction.model) : kDefaultModel;
  });
  for (size_t i = 0; i < monitor.slices.size() && claims.values.empty(); ++i) {
    claims =
        claims_of(monitor.slices[i], monitor.caps.slice_values, [&](const Prediction& prediction) {
          return batch.View(batch.slices[prediction.first_slice + i]);
        });
  }
  if (claims.values.empty()) return std::nullopt;
  return Proposal{.claims = std::move(claims)};
}

std::vector<const Places*> GrantedPlaces(const Charter& charter, const MonitorSettings& monitor) {
  std::vector<const Places*> places = {&charter.PlacesOf({monitor.name, ""})};
  for (const FieldPath& slice : monitor.slices)
    places.push_back(&charter.PlacesOf({monitor.name, slice}));
  return places;
}

PlacedNames GrantedNames(const Charter& charter, const MonitorSettings& monitor) {
  const std::vector<const Places*> places = GrantedPlaces(charter, monitor);
  PlacedNames names;
  for (const Places::Place& model : places.front()->InUse()) names.models.insert(model.name);
  for (size_t i = 0; i < monitor.slices.size(); ++i) {
    for (const Places::Place& value : places[1 + i]->InUse())
      names.slice_values.insert({monitor.slices[i], value.name});
  }
  return names;
}

}  // namespace hindsight
