// A simulated model sees one number: standard normal for a good payment, and shifted up by the
// model's separation for ordinary fraud.
#pragma once

#include <cmath>

namespace hindsight {

inline constexpr double kActingSeparation = 3.0;
inline constexpr double kChallengerSeparation = 3.3;

// The true probability of fraud given `signal`, as long as no incident is under way.
inline double CalibratedScore(double signal, double separation, double fraud_share) {
  const double odds_against =
      (1 - fraud_share) / fraud_share * std::exp(separation * (separation / 2 - signal));
  return 1 / (1 + odds_against);
}

// To the six decimals that an event shows.
inline double RoundedScore(double score) { return std::round(score * 1e6) / 1e6; }

}  // namespace hindsight
