#include "lib/window/places.h"

#include <algorithm>
#include <tuple>

#include "lib/base/text.h"

namespace hindsight {

Places::Places()
    : other_{kOther, std::string(kOtherName)}, missing_{kMissing, std::string(kMissingName)} {}

Places::Place& Places::Admit(std::string_view value, uint64_t hash, Time time, const Limit& limit,
                             Claimed& claimed) {
  if (limit.granted != nullptr) {
    if (!limit.granted->named_.contains(hash)) return other_;
    claimed.evicted = EvictUngranted(*limit.granted);
  } else {
    if (named_.size() >= limit.cap && time >= limit.stale_before)
      claimed.evicted = EvictStale(limit.stale_before);
    if (named_.size() >= limit.cap) return other_;
  }
  live_.insert(next_id_);
  none_stale_before_ = std::min(none_stale_before_, time);
  return named_[hash] = {next_id_++, DisplayName(value)};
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
