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
    const bool granted = limit.granted != nullptr && limit.granted->named_.contains(hash);
    if (granted) {
      claimed.evicted = EvictUngranted(*limit.granted);
    } else if (limit.granted == nullptr && named_.size() >= limit.cap &&
               time >= limit.stale_before) {
      claimed.evicted = EvictStale(limit.stale_before);
    }
    if (limit.granted == nullptr ? named_.size() < limit.cap : granted) {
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
  none_stale_before_ = oldest->second.last;
  if (none_stale_before_ >= stale_before) return std::nullopt;
  return Evict(oldest->first);
}

std::optional<uint32_t> Places::EvictUngranted(const Places& granted) {
  for (const auto& [hash, place] : named_) {
    if (!granted.named_.contains(hash)) return Evict(hash);
  }
  return std::nullopt;
}

uint32_t Places::Evict(uint64_t hash) {
  const Place place = named_.at(hash);
  other_.first = std::min(other_.first, place.first);
  other_.last = std::max(other_.last, place.last);
  named_.erase(hash);
  live_.erase(place.id);
  evicted_any_ = true;
  return place.id;
}

const Places::Place* Places::Find(uint64_t hash) const {
  const auto found = named_.find(hash);
  return found == named_.end() ? nullptr : &found->second;
}

size_t Places::Room(Time time, const Limit& limit) const {
  const size_t staying = std::ranges::count_if(named_, [&](const auto& entry) {
    return time < limit.stale_before || entry.second.last >= limit.stale_before;
  });
  return limit.cap - std::min(limit.cap, staying);
}

std::vector<Places::Place> Places::InUse() const {
  std::vector<Place> places = {other_, missing_};
  std::erase_if(places, [](const Place& place) { return place.last == kNever; });
  for (const auto& [hash, place] : named_) places.push_back(place);
  std::ranges::sort(places, {}, &Place::name);
  return places;
}

}  // namespace hindsight
