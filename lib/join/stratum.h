#pragma once

#include <bit>
#include <cstdint>

namespace hindsight {

enum class Outcome : uint16_t { kNone, kNegative, kPositive, kExcluded };

// Whether a prediction is the one that was acted on. kUnknown: its id has several and none is known
// to act, so the row's side and `held` are those of its own prediction.
enum class Role : uint16_t { kActing, kShadow, kUnknown };

// A side is 0 for unflagged rows, else one of the acting model's actions.
inline constexpr uint16_t kUnflaggedSide = 0;
inline constexpr uint16_t kSideCount = 16;

// All that decides how a row is weighed. Rows are counted by stratum, and `silence`, `audit`,
// `population` and `(acting)` are applied on reading, so those can change without a recount.
struct Stratum {
  Outcome outcome : 2 = Outcome::kNone;  // By its labels alone.
  uint16_t flagged : 1 = 0;              // By the row's own model.
  Role role : 2 = Role::kActing;
  uint16_t side : 4 = kUnflaggedSide;
  uint16_t held : 1 = 0;
  uint16_t doubtful : 1 = 0;  // Its labels may have been lost, so its silence says nothing.
  uint16_t audited : 1 = 0;   // It carries an audit rate.
  // An audited row is counted twice: once as any row, and once here with the weight 1 / rate.
  uint16_t weighted : 1 = 0;
  uint16_t spare : 3 = 0;

  uint16_t column() const { return std::bit_cast<uint16_t>(*this); }
  static Stratum Of(uint16_t column) { return std::bit_cast<Stratum>(column); }
  friend bool operator==(Stratum a, Stratum b) { return a.column() == b.column(); }
};

}  // namespace hindsight
