// Decoded events: plain values, gathered in batches that own all their text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/time.h"
#include "lib/event/reject.h"
#include "lib/event/row_key.h"

namespace hindsight {

// A piece of its batch's text. Empty means absent.
struct Text {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct FeatureValue {
  enum class Kind : uint8_t { kMissing, kWrongType, kNumber, kCategory };
  Kind kind = Kind::kMissing;
  Text category;
  double number = 0;  // Finite.
};

struct Prediction {
  RowKey id;
  Time time;
  double score = 0;  // As sent, whatever the direction. Unused by a multiclass monitor.
  Text model;        // Absent: the model `default`.
  Text action;
  std::optional<bool> decision;
  std::optional<bool> held;
  std::optional<bool> acting;
  double audit_rate = 0;  // In (0, 1], or 0 when the row was not drawn.
  double amount = 0;
  uint64_t entity = 0;  // StableHash, or 0 when there is none.
  // Where this prediction's runs start in the batch; the monitor's settings give their lengths.
  uint32_t first_slice = 0;
  uint32_t first_feature = 0;
  uint32_t first_class_score = 0;
  Origin origin;
};

// What a label says. A multiclass label is kFirstClass plus the place of its class in `classes`.
enum class Verdict : uint16_t {
  kNegative,
  kExcluded,
  kPositive,
  kRetracted,
  kUndecided,
  kFirstClass
};

struct Label {
  RowKey id;
  Time time = kNever;  // kNever: it takes its prediction's.
  Verdict verdict = Verdict::kUndecided;
  uint16_t source = 0;  // Place in the monitor's label sources.
  double audit_rate = 0;
  Origin origin;
};

// Events of one monitor. Cleared and refilled, a batch allocates nothing.
struct EventBatch {
  std::vector<Prediction> predictions;
  std::vector<Label> labels;
  std::vector<Reject> rejects;
  std::vector<Text> slices;
  std::vector<FeatureValue> features;
  std::vector<double> class_scores;
  std::string text;

  Text Keep(std::string_view value) {
    const Text kept{static_cast<uint32_t>(text.size()), static_cast<uint32_t>(value.size())};
    text.append(value);
    return kept;
  }
  std::string_view View(Text piece) const { return {text.data() + piece.offset, piece.size}; }
  size_t size() const { return predictions.size() + labels.size() + rejects.size(); }

  void Clear() {
    predictions.clear();
    labels.clear();
    rejects.clear();
    slices.clear();
    features.clear();
    class_scores.clear();
    text.clear();
  }
};

}  // namespace hindsight
