// All that is known of one id. Events only ever add to a record.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lib/base/bytes.h"
#include "lib/event/event.h"
#include "lib/join/stamp.h"

namespace hindsight {

inline constexpr size_t kMostPredictionsOfId = 256;
inline constexpr size_t kMostLabelsOfId = 256;

// One model's prediction, with what admission decided of it.
struct KeptPrediction {
  Time time;
  double score = 0;
  double audit_rate = 0;
  double amount = 0;
  uint32_t model = 0;        // A hash of its real name, which tells rows apart even in `(other)`.
  uint32_t model_place = 0;  // See Places.
  uint32_t epoch = 0;        // The rules in force when it was read.
  uint8_t side = 0;          // Should it turn out to be the acting prediction.
  uint8_t group = 0;         // One more than its entity's group, or 0.
  bool flagged = false;
  bool held = false;
  bool says_acting = false;
  bool champion = false;
  bool challenger = false;  // Another model is the champion.

  // Its runs of the record's `slice_places` and `class_scores`.
  uint32_t first_slice = 0;
  uint32_t slice_count = 0;
  uint32_t first_class = 0;
  uint32_t class_count = 0;
};

struct KeptLabel {
  Time time = kNever;  // kNever: it takes each prediction's.
  double audit_rate = 0;
  Verdict verdict = Verdict::kNegative;
  uint32_t source = 0;  // Its id in the ledger.
};

struct Record {
  Stamp stamp;
  bool predicted_after_clock = false;  // A prediction was read that does not exist yet.
  std::vector<KeptPrediction> rows;    // In order of arrival.
  std::vector<KeptLabel> labels;       // Distinct in time or verdict.
  std::vector<uint32_t> slice_places;
  std::vector<double> class_scores;

  std::span<const uint32_t> SlicePlaces(const KeptPrediction& row) const {
    return std::span(slice_places).subspan(row.first_slice, row.slice_count);
  }
  std::span<const double> ClassScores(const KeptPrediction& row) const {
    return std::span(class_scores).subspan(row.first_class, row.class_count);
  }

  // Keeps the capacity, so that one record serves every event.
  void Clear();

  static void Members(const Record& self, ByteWriter& writer);
  static void Members(Record& self, ByteReader& reader);
};

}  // namespace hindsight
