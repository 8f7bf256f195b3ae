// How a monitor's settings read its real events, and how the two kinds meet.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/setup/supply.h"

namespace hindsight {

struct RejectTally {
  size_t count = 0;
  std::string first;
};

struct StreamEvidence {
  size_t events = 0;
  bool whole = true;
  Time earliest = kForever;
  Time latest = kNever;
  std::map<RejectReason, RejectTally> rejects;
  std::vector<std::string> examples;  // The first few, as decoded.
  std::string first_id;

  size_t rejected(RejectReason reason) const {
    return rejects.contains(reason) ? rejects.at(reason).count : 0;
  }
};

// A label, with the first prediction of its id.
struct JoinedLabel {
  Verdict verdict = Verdict::kUndecided;
  std::optional<Duration> delay;  // None: the label has no time.
  double score = 0;
  bool flagged = false;
};

// Labels that find a prediction only if ids are compared more loosely.
struct NearMisses {
  std::string difference;
  size_t count = 0;
  std::string label_id;  // An example.
  std::string prediction_id;
};

struct Evidence {
  StreamEvidence predictions;
  StreamEvidence labels;
  size_t flagged = 0;
  std::map<Verdict, size_t> verdicts;
  std::vector<JoinedLabel> joined;
  NearMisses near_misses;  // Of the kind that explains the most.

  std::vector<Duration> SortedDelays() const;
};

absl::StatusOr<Evidence> GatherEvidence(const MonitorSettings& monitor, EventSupply& supply);

// Rounded for reading: 40s, 3.5h, 18d.
std::string RoughDuration(Duration span);

}  // namespace hindsight
