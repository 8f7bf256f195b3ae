#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/bytes.h"

namespace hindsight {

// The values of one capped field (the model, or a slice), each with an id that is never reused.
//
// A value past the cap is `(other)`. When the cap is reached and a recent value wants a place, the
// value that has been out of every finite window the longest gives its own up and joins `(other)`.
class Places {
 public:
  static constexpr uint32_t kOther = 0;
  static constexpr uint32_t kMissing = 1;

  struct Place {
    uint32_t id = 0;
    std::string name;
    Time first = kForever;  // Of its predictions.
    Time last = kNever;

    static void Members(auto& self, auto& archive) {
      archive(self.id, self.name, self.first, self.last);
    }
  };

  struct Limit {
    size_t cap = 0;
    Time stale_before = kNever;  // The start of the longest finite window.
    // Where shards must agree: the values that have a place there get one here, and no others.
    const Places* granted = nullptr;
  };

  struct Claimed {
    uint32_t id = kOther;
    bool earlier = false;             // The place's `first` has moved back.
    std::optional<uint32_t> evicted;  // Its counts now belong to `(other)`.
  };

  Places();

  // Notes a prediction at `time`. `hash` is the StableHash of `value`; empty is `(missing)`.
  [[gnu::always_inline]] Claimed Claim(std::string_view value, uint64_t hash, Time time,
                                       const Limit& limit) {
    Claimed claimed;
    Place* place = &missing_;
    if (!value.empty()) {
      const auto found = named_.find(hash);
      place = found != named_.end() ? &found->second : &Admit(value, hash, time, limit, claimed);
    }
    claimed.id = place->id;
    claimed.earlier = time < place->first;
    if (claimed.earlier) place->first = time;
    if (time > place->last) place->last = time;
    return claimed;
  }

  // Where the rows that were given `id` are counted now.
  uint32_t Resolve(uint32_t id) const { return evicted_any_ && !live_.contains(id) ? kOther : id; }

  std::vector<Place> InUse() const;        // In order of name.
  const Place* Find(uint64_t hash) const;  // Null for a value with no place of its own.
  // How many more values, timed at `time`, would get a place.
  size_t Room(Time time, const Limit& limit) const;

  static void Members(auto& self, auto& archive) {
    archive(self.other_, self.missing_, self.named_, self.next_id_, self.evicted_any_);
    if constexpr (std::remove_cvref_t<decltype(archive)>::kReads) {
      for (const auto& [hash, place] : self.named_) self.live_.insert(place.id);
    }
  }

 private:
  Place& Admit(std::string_view value, uint64_t hash, Time time, const Limit& limit,
               Claimed& claimed);
  std::optional<uint32_t> EvictStale(Time stale_before);
  std::optional<uint32_t> EvictUngranted(const Places& granted);
  uint32_t Evict(uint64_t hash);

  Place other_;
  Place missing_;
  absl::flat_hash_map<uint64_t, Place> named_;
  absl::flat_hash_set<uint32_t> live_ = {kOther, kMissing};
  uint32_t next_id_ = kMissing + 1;
  bool evicted_any_ = false;
  Time none_stale_before_ = kNever;  // Saves a search for each value of a flood.
};

}  // namespace hindsight
