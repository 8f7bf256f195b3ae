// Compares a window's predictions with a reference's, part by part.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/drift/bins.h"
#include "lib/drift/correlation.h"
#include "lib/drift/reference.h"
#include "lib/drift/verdict.h"

namespace hindsight {

// Shares of the rows, on one side.
struct Absence {
  std::optional<double> missing;
  std::optional<double> wrong_type;
};

// The comparison of the score, a feature, or a signal such as the flag rate.
struct Drift {
  std::string name;
  double rows = 0;
  double reference_rows = 0;
  std::optional<bool> drifted;
  std::string reason;  // Why there is no verdict.
  double effect = 0;   // To rank by: the PSI of its values, or of their absence.

  std::vector<DriftBin> bins;  // Empty unless both sides have values.
  std::optional<double> psi;
  std::optional<double> js;
  std::optional<double> ks;
  std::optional<double> wasserstein;

  Absence absence;
  Absence reference_absence;
  std::optional<double> unseen;        // Share of rows in categories that the reference lacks.
  std::optional<double> out_of_range;  // Share of rows beyond the reference's extremes.

  std::optional<double> rate;  // Of a signal that is one.
  std::optional<double> reference_rate;
  std::vector<CorrelationShift> pairs;  // Of the correlation.
};

struct ProfileDrift {
  double rows = 0;
  double reference_rows = 0;
  std::vector<Drift> columns;  // The scores and features: drifted ones first, then by effect.
  std::vector<Drift> signals;  // The flagged tail, the flag rate or classes, and the correlation.
};

ProfileDrift CompareProfiles(const MonitorSettings& settings, const Profile& reference,
                             const Profile& current, const Criteria& criteria);

// A share of no rows gives no verdict.
Drift CompareRates(std::string_view name, Share reference, Share current, const Criteria& criteria);

}  // namespace hindsight
