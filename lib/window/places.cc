#include "lib/window/places.h"

#include <algorithm>
#include <tuple>

#include "lib/base/text.h"

namespace hindsight {

Places::Places()
    : other_{kOther, std::string(kOtherName)}, missing_{kMissing, std::string(kMissingName)} {}

Places::Claimed Places::Claim(std::string_view value, uint64_t hash, Time time,
                              const Limit& limit) {
  Claimed claimed;
  Place* place = &other_;
  if (value.empty()) {
    place = &missing_;
  } else if (const auto found = named_.find(hash); found != named_.end()) {
    place = &found->second;
  } else {
    if (named_.size() >= limit.cap && time >= limit.stale_before)
      claimed.evicted = EvictStale(limit.stale_before);
    if (named_.size() < limit.cap) {
      place = &(named_[hash] = {next_id_++, DisplayName(value)});
      live_.insert(place->id);
      none_stale_before_ = std::min(none_stale_before_, time);
    }
  }
  claimed.id = place->id;
  claimed.earlier = time < place->first;
  place->first = std::min(place->first, time);
  place->last = std::max(place->last, time);
  return claimed;
}

std::optional<uint32_t> Places::EvictStale(Time stale_before) {
  if (stale_before <= none_stale_before_ || named_.empty()) return std::nullopt;
  const auto oldest = std::ranges::min_element(
      named_, {}, [](const auto& entry) { return std::pair(entry.second.last, entry.second.id); });
  const Place place = oldest->second;
  none_stale_before_ = place.last;
  if (place.last >= stale_before) return std::nullopt;

  other_.first = std::min(other_.first, place.first);
  other_.last = std::max(other_.last, place.last);
  named_.erase(oldest);
  live_.erase(place.id);
  evicted_any_ = true;
  return place.id;
}

std::vector<Places::Place> Places::InUse() const {
  std::vector<Place> places = {other_, missing_};
  std::erase_if(places, [](const Place& place) { return place.last == kNever; });
  for (const auto& [hash, place] : named_) places.push_back(place);
  std::ranges::sort(places, {}, &Place::name);
  return places;
}

}  // namespace hindsight
