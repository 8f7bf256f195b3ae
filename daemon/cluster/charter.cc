#include "daemon/cluster/charter.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "lib/base/text.h"

namespace hindsight {
namespace {

std::string Difference(const Terms& running, const Terms& wanted) {
  if (running.shards != wanted.shards) return fmt::format("it has {} shards", running.shards);
  const auto [theirs, ours] = std::ranges::mismatch(running.monitors, wanted.monitors);
  if (theirs == running.monitors.end()) return fmt::format("it has no monitor '{}'", ours->first);
  if (ours == wanted.monitors.end() || ours->first != theirs->first)
    return fmt::format("its monitor number {} is '{}'", theirs - running.monitors.begin() + 1,
                       theirs->first);
  return fmt::format("its monitor '{}' has other keys or values", ours->first);
}

}  // namespace

uint64_t Terms::digest() const { return StableHash(ToBytes(std::pair(shards, monitors))); }

absl::Status Terms::StillAre(uint64_t known_digest) const {
  return digest() == known_digest ? absl::OkStatus() : absl::AbortedError("the config has changed");
}

absl::Status Terms::Admit(const Settings& settings) const {
  const Terms wanted = Next(phase, settings);
  if (wanted.digest() == digest()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "this config disagrees with the cluster '{}': {}. Use the same `monitors` everywhere, and "
      "change them with `hindsight cluster configure`",
      settings.kafka.group, Difference(*this, wanted)));
}

Terms Terms::Next(Phase next) const {
  return {serial + 1, cluster == 0 ? RandomId() : cluster, next, shards, monitors};
}

Terms Terms::Next(Phase next, const Settings& settings) const {
  Terms terms = Next(next);
  terms.shards = settings.kafka.shards;
  terms.monitors.clear();
  for (const MonitorSettings& monitor : settings.monitors)
    terms.monitors.emplace_back(monitor.name, monitor.digest);
  return terms;
}

void Charter::Apply(Proposal proposal) {
  if (proposal.terms && proposal.terms->serial == terms.serial + 1)
    terms = *std::move(proposal.terms);
  if (proposal.claims) {
    const PlaceClaims& claims = *proposal.claims;
    Places& field = places[claims.field];
    for (const auto& [text, hash, time] : claims.values)
      field.Claim(text, hash, time, claims.limit);
  }
  for (auto& [field, adopted] : proposal.adopted) places[field] = std::move(adopted);
}

const Places& Charter::PlacesOf(const CappedField& field) const {
  static const Places kNone;
  const auto found = places.find(field);
  return found == places.end() ? kNone : found->second;
}

uint64_t RandomId() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

}  // namespace hindsight
