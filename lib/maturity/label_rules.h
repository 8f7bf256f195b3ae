// What a monitor's config and history say about who gets a label.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "lib/engine/snapshot.h"

namespace hindsight {

using SideSet = std::bitset<kSideCount>;

struct SideCount {
  double rows = 0;  // Excluded ones apart.
  double with_outcome = 0;

  double share() const { return rows > 0 ? with_outcome / rows : 0; }
};
using SideCounts = std::array<SideCount, kSideCount>;

// A side with fewer rows is never called thin.
inline constexpr double kLeastThinRows = 100;

// The sides whose share with an outcome is under half another's.
SideSet ThinSides(const SideCounts& counts);

class LabelRules {
 public:
  // `settings` outlives the rules. `sides` are the ledger's.
  LabelRules(const MonitorSettings& settings, std::vector<std::string> sides, SideSet thin = {});
  // Finds the thin sides among the monitor's mature rows or, until there are some, its oldest.
  static absl::StatusOr<LabelRules> Of(const MonitorSnapshot& monitor);

  const MonitorSettings& settings() const { return *settings_; }
  const std::string& SideName(uint16_t side) const;
  SideSet thin() const { return thin_; }
  bool audited(uint16_t side) const { return audited_[side]; }
  const std::optional<Range>& assumed(uint16_t side) const { return assumed_[side]; }

  bool InPopulation(Stratum stratum) const;
  bool IsJudged(Stratum stratum) const;  // In the population, and not excluded by a label.
  // What the config calls such a row's silence, whether or not its labels may have been lost.
  bool SilenceIsNegative(Stratum stratum) const;
  // By its labels, else by its silence.
  Outcome OutcomeOf(Stratum stratum) const;
  // Whether such a row cannot be judged because its acting prediction is unknown.
  bool NeedsActing(Stratum stratum) const;
  // Adds rows to their side's count, unless they are weighted twins or outside the population.
  void Count(Stratum stratum, double rows, SideCounts& counts) const;

 private:
  const MonitorSettings* settings_;
  std::vector<std::string> sides_;
  SideSet thin_;
  SideSet audited_;
  SideSet negative_when_held_;
  std::array<std::optional<Range>, kSideCount> assumed_;
  bool split_silence_ = false;
};

}  // namespace hindsight
