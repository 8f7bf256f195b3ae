#include "lib/join/record.h"

namespace hindsight {
namespace {

// A row's first varint. The usual bits come first, so that it is mostly one byte.
enum RowBit : uint32_t {
  kRowFlagged = 1 << 0,
  kRowHeld = 1 << 1,
  kRowSaysActing = 1 << 2,
  kRowChampion = 1 << 3,
  kRowChallenger = 1 << 4,
  kRowHasAmount = 1 << 5,
  kRowHasGroup = 1 << 6,
  kRowHasAuditRate = 1 << 7,
  kRowHasClasses = 1 << 8,
};

enum LabelBit : uint32_t { kLabelTimed = 1 << 0, kLabelHasAuditRate = 1 << 1 };

constexpr uint32_t BitIf(bool condition, uint32_t bit) { return condition ? bit : 0; }

// What a row holds besides its bits, time and runs; the same list writes and reads it.
void RowMembers(auto& row, uint32_t bits, auto& archive) {
  archive(Verbatim{row.model}, row.model_place, row.epoch, row.slice_count);
  if (bits & kRowHasClasses) {
    archive(row.class_count);
  } else {
    archive(row.score);
  }
  if (bits & kRowFlagged) archive(row.side);
  if (bits & kRowHasAmount) archive(row.amount);
  if (bits & kRowHasGroup) archive(row.group);
  if (bits & kRowHasAuditRate) archive(row.audit_rate);
}

// Damaged bytes must not overflow the subtraction.
Time Before(Time newest, Duration age, ByteReader& reader) {
  reader.Require(newest >= kNever && newest <= kForever && age >= newest - kForever &&
                 age <= newest - kNever);
  return reader.ok() ? newest - age : kNever;
}

void ReadRow(Record& record, ByteReader& reader) {
  KeptPrediction& row = record.rows.emplace_back();
  uint32_t bits = 0;
  Duration age{};
  reader(bits, age);
  row.time = Before(record.stamp.newest, age, reader);
  row.flagged = bits & kRowFlagged;
  row.held = bits & kRowHeld;
  row.says_acting = bits & kRowSaysActing;
  row.champion = bits & kRowChampion;
  row.challenger = bits & kRowChallenger;
  RowMembers(row, bits, reader);
  row.first_slice = record.slice_places.size();
  row.first_class = record.class_scores.size();
  for (uint32_t i = 0; i < row.slice_count && reader.ok(); ++i)
    reader(record.slice_places.emplace_back());
  for (uint32_t i = 0; i < row.class_count && reader.ok(); ++i)
    reader(record.class_scores.emplace_back());
}

}  // namespace

void Record::Clear() {
  stamp = {};
  predicted_after_clock = false;
  rows.clear();
  labels.clear();
  slice_places.clear();
  class_scores.clear();
}

// Flattened, as these two run for every event and are little but calls.
[[gnu::flatten]] void Record::Members(const Record& self, ByteWriter& writer) {
  writer(self.stamp, self.rows.size(),
         2 * self.labels.size() + BitIf(self.predicted_after_clock, 1));
  for (const KeptPrediction& row : self.rows) {
    const uint32_t bits =
        BitIf(row.flagged, kRowFlagged) | BitIf(row.held, kRowHeld) |
        BitIf(row.says_acting, kRowSaysActing) | BitIf(row.champion, kRowChampion) |
        BitIf(row.challenger, kRowChallenger) | BitIf(row.amount != 0, kRowHasAmount) |
        BitIf(row.group != 0, kRowHasGroup) | BitIf(row.audit_rate != 0, kRowHasAuditRate) |
        BitIf(row.class_count != 0, kRowHasClasses);
    writer(bits, self.stamp.newest - row.time);
    RowMembers(row, bits, writer);
    for (const uint32_t place : self.SlicePlaces(row)) writer(place);
    for (const double score : self.ClassScores(row)) writer(score);
  }
  for (const KeptLabel& label : self.labels) {
    const uint32_t bits =
        BitIf(label.time != kNever, kLabelTimed) | BitIf(label.audit_rate != 0, kLabelHasAuditRate);
    writer(bits, label.verdict, label.source);
    if (bits & kLabelTimed) writer(self.stamp.newest - label.time);
    if (bits & kLabelHasAuditRate) writer(label.audit_rate);
  }
}

[[gnu::flatten]] void Record::Members(Record& self, ByteReader& reader) {
  self.Clear();
  reader(self.stamp);
  size_t rows = reader.GetCount();
  size_t labels_and_mark = 0;
  reader(labels_and_mark);
  self.predicted_after_clock = labels_and_mark % 2 != 0;
  for (; rows > 0 && reader.ok(); --rows) ReadRow(self, reader);
  for (size_t left = labels_and_mark / 2; left > 0 && reader.ok(); --left) {
    KeptLabel& label = self.labels.emplace_back();
    uint32_t bits = 0;
    reader(bits, label.verdict, label.source);
    if (bits & kLabelTimed) {
      Duration age{};
      reader(age);
      label.time = Before(self.stamp.newest, age, reader);
    }
    if (bits & kLabelHasAuditRate) reader(label.audit_rate);
  }
}

}  // namespace hindsight
