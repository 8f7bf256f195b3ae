// What all instances agree on. Each derives it from the control topic, whose one partition puts
// proposals in an order, so nobody needs to lead.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/config/settings.h"
#include "lib/window/places.h"

namespace hindsight {

// The config in force.
struct Terms {
  enum class Phase : uint8_t {
    kUnfounded,
    kAdopting,  // A lone instance's state is being copied in, and no instance may start.
    kRunning,
    kDraining,  // Shards read no new events, so that none is on its way when the config changes.
  };

  uint64_t serial = 0;
  uint64_t cluster = 0;  // Random: it tells this cluster from another of the same name.
  Phase phase = Phase::kUnfounded;
  size_t shards = 0;
  std::vector<std::pair<std::string, uint64_t>> monitors;  // Names and digests.

  static uint64_t DigestOf(const Settings& settings) { return Terms().Next({}, settings).digest(); }
  uint64_t digest() const;
  // Aborted unless they have that digest.
  absl::Status StillAre(uint64_t known_digest) const;
  // InvalidArgument, naming the difference, unless these are the settings in force.
  absl::Status Admit(const Settings& settings) const;

  Terms Next(Phase next) const;
  Terms Next(Phase next, const Settings& settings) const;

  static void Members(auto& self, auto& archive) {
    archive(self.serial, self.cluster, self.phase, self.shards, self.monitors);
  }
};

// A monitor, and the path of one of its slices or none for its models.
using CappedField = std::pair<std::string, std::string>;

// Asks for places under a cap, or keeps them from going stale.
struct PlaceClaims {
  struct Value {
    std::string text;  // Its DisplayName, which is short.
    uint64_t hash = 0;
    Time time;

    static void Members(auto& self, auto& archive) {
      archive(self.text, Verbatim{self.hash}, self.time);
    }
  };

  CappedField field;
  Places::Limit limit;
  std::vector<Value> values;

  static void Members(auto& self, auto& archive) {
    archive(self.field, self.limit.cap, self.limit.stale_before, self.values);
  }
};

// A record of the control topic, after its format.
struct Proposal {
  std::optional<Terms> terms;  // They hold only if their serial is the next.
  std::optional<PlaceClaims> claims;
  std::map<CappedField, Places> adopted;

  static void Members(auto& self, auto& archive) { archive(self.terms, self.claims, self.adopted); }
};

struct Charter {
  Terms terms;
  std::map<CappedField, Places> places;
  int64_t next_offset = 0;

  void Apply(Proposal proposal);
  const Places& PlacesOf(const CappedField& field) const;
};

uint64_t RandomId();

}  // namespace hindsight
