// The one field mapping: a row of values, from any format, to an event or a reject.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/config/settings.h"
#include "lib/decode/decoder.h"
#include "lib/decode/field_tree.h"
#include "lib/decode/value.h"
#include "lib/decode/word_table.h"
#include "lib/event/event.h"

namespace hindsight {

struct MappedField {
  enum class Role : uint8_t { kText, kNumber, kTime };

  std::string key;  // The setting that names it.
  Slot slot = kUnmapped;
  Role role = Role::kText;
  bool required = false;
};

// How text is read as numbers and times. A table settles some of it as its rows go by.
struct Notation {
  std::optional<char> decimal_mark;
  DateOrder date_order = DateOrder::kUnstated;
  TimeUnit time_unit = TimeUnit::kByMagnitude;
  // Until a row shows otherwise, a table's counts may be dates: 46095 from Excel, or 20260314.
  bool counts_may_be_dates = false;
  bool untyped = false;  // A table cannot tell the number 42.0, which is the id 42, from text.
};

// What predictions and labels share: the filter, the id and the time.
class Mapping {
 public:
  virtual ~Mapping() = default;

  // `timestamp` stands in for a time that the row lacks.
  void Map(const Row& row, const Origin& origin, Time timestamp, EventBatch& batch);
  // Adds nothing to the batch, and fails, if some text in the row can be read in two ways.
  absl::Status MapUnlessAmbiguous(const Row& row, const Origin& origin, Time timestamp,
                                  EventBatch& batch);
  void Refuse(RejectReason reason, std::string detail, const Origin& origin, Time time,
              EventBatch& batch) const;

  FieldTree& tree() { return tree_; }
  const std::vector<MappedField>& fields() const { return fields_; }
  Notation& notation() { return notation_; }
  void RecordIds(std::vector<std::string>* ids) { recorded_ids_ = ids; }

 protected:
  // The event being mapped.
  struct Draft {
    const Row& row;
    const Origin& origin;
    EventBatch& batch;
    Time time = kNever;
    std::string_view id;
    RowKey key;
    double audit_rate = 0;
  };

  Mapping(const MonitorSettings& monitor, const StreamSettings& stream, EventKind kind);

  Slot AddField(std::string key, const FieldPath& path,
                MappedField::Role role = MappedField::Role::kText, bool required = false);

  // None if the value is missing or no finite number.
  std::optional<double> Number(const Row& row, Slot slot) { return Number(row[slot], slot); }
  // Inlined, as GCC returns an optional through the stack, which costs more than the rest.
  [[gnu::always_inline]] std::optional<double> Number(const Value& value, Slot slot) {
    double number = value.real;
    if (value.kind == Value::Kind::kInteger) {
      number = static_cast<double>(value.integer);
    } else if (value.kind != Value::Kind::kReal) {
      number = value.kind == Value::Kind::kText ? NumberOrNan(value.text, slot) : NAN;
    }
    if (!std::isfinite(number)) return std::nullopt;
    return number;
  }
  // Leaves `number` as it is if the field is missing, and rejects the event if it is unreadable.
  bool ReadOptionalNumber(const Draft& draft, Slot slot, double& number);
  bool FailAsNoNumber(const Draft& draft, RejectReason reason, Slot slot) const;
  static bool IsMissing(const Value& value);

  // Rejects the event because the field in `slot` has this fault. Always false.
  bool Fail(const Draft& draft, RejectReason reason, Slot slot, std::string_view fault) const;
  void NoteAccepted(const Draft& draft) {
    if (recorded_ids_ != nullptr) recorded_ids_->emplace_back(draft.id);
  }

 private:
  struct Condition {
    Slot slot;
    WordTable<bool> words;
  };

  virtual bool TakesDeletes() const { return false; }
  virtual void Finish(const Draft& draft) = 0;

  double NumberOrNan(std::string_view text, Slot slot);
  bool ReadEventTime(Draft& draft, Time timestamp);
  bool ReadTimeText(Draft& draft, std::string_view text);
  bool ReadAuditRate(Draft& draft);
  bool ReadId(Draft& draft);
  bool ReadIdPart(Draft& draft, Slot slot);

  EventKind kind_;
  bool debezium_;
  uint64_t seed_;
  FieldTree tree_;
  std::vector<MappedField> fields_;
  Notation notation_;
  std::vector<Condition> filter_;
  std::vector<Slot> id_;
  Slot time_ = kUnmapped;
  Slot audit_rate_ = kUnmapped;
  TextBuffer id_buffer_{};
  std::string joined_id_;
  std::string ambiguity_;  // The latest, with the setting that settles it.
  std::vector<std::string>* recorded_ids_ = nullptr;
};

// `monitor` outlives the mapping.
std::unique_ptr<Mapping> MakeMapping(const MonitorSettings& monitor, StreamChoice stream);
std::unique_ptr<Mapping> MakePredictionMapping(const MonitorSettings& monitor);
std::unique_ptr<Mapping> MakeLabelMapping(const MonitorSettings& monitor, size_t source);

}  // namespace hindsight
