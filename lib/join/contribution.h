// What a record adds to the counts, as a pure function of the record.
//
// On any change the engine takes away the old contribution and adds the new one. Early labels,
// revised labels and second models therefore need no code of their own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/config/settings.h"
#include "lib/join/record.h"
#include "lib/join/stratum.h"

namespace hindsight {

// The settings that a row keeps from when it was read, so that it can always be taken away exactly.
struct Epoch {
  Duration horizon{};
  Resolve resolve = Resolve::kLatest;
  Time complete_from = kNever;
  std::vector<uint32_t> slices;  // Which slice each of the row's places belongs to.

  friend bool operator==(const Epoch&, const Epoch&) = default;
  static void Members(auto& self, auto& archive) {
    archive(self.horizon, self.resolve, self.complete_from, self.slices);
  }
};

// How one row stands, given the rest of its record.
struct Standing {
  Stratum stratum;  // Any class of a multiclass monitor is Outcome::kPositive here.
  Verdict verdict = Verdict::kUndecided;
  double audit_rate = 0;
  Time first_label = kNever;  // The first with that verdict; kNever if it has no time of its own.
  uint32_t source = 0;

  friend bool operator==(const Standing&, const Standing&) = default;
};

struct Contribution {
  std::vector<Standing> rows;  // As Record::rows.
  int late = 0;
  int unmatched = 0;
  int after_clock = 0;  // Labels that take the time of a prediction which does not exist yet.
};

// Fills `into`, whose memory is reused.
void Contribute(const Record& record, std::span<const Epoch> epochs, Contribution& into);

}  // namespace hindsight
