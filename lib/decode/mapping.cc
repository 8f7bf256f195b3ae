#include "lib/decode/mapping.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/text.h"
#include "lib/decode/record_limits.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

namespace hindsight {
namespace {

constexpr Time kEarliestTime = std::chrono::sys_days(std::chrono::year(1900) / 1 / 1);
constexpr Time kLatestTime = std::chrono::sys_days(std::chrono::year(10000) / 1 / 1);

// 1.23457E+15: what a spreadsheet leaves of a long id. Distinct rows would count as one.
bool IsRoundedNumber(std::string_view id) {
  return id.size() >= 7 && (id[1] == '.' || id[1] == ',') && id[id.size() - 3] == '+' &&
         absl::ascii_toupper(id[id.size() - 4]) == 'E' && absl::ascii_isdigit(id[0]);
}

// 1.77348E+12: a spreadsheet's six digits of a count of milliseconds, which may be hours out.
bool IsRoundedTime(std::string_view text) {
  return text.size() <= 11 && IsRoundedNumber(text) && text[text.size() - 4] == 'E';
}

// 42.0: how pandas writes the whole numbers of a column that has gaps.
bool IsWholeFloat(std::string_view id) {
  return id.size() > 2 && id.ends_with(".0") && (id[0] != '0' || id.size() == 3) &&
         std::all_of(id.begin(), id.end() - 2, absl::ascii_isdigit);
}

}  // namespace

const StreamSettings& SettingsOf(const MonitorSettings& monitor, StreamChoice stream) {
  if (stream.label_source) return monitor.labels.sources[*stream.label_source];
  return monitor.predictions;
}

std::unique_ptr<Mapping> MakeMapping(const MonitorSettings& monitor, StreamChoice stream) {
  return stream.label_source ? MakeLabelMapping(monitor, *stream.label_source)
                             : MakePredictionMapping(monitor);
}

Mapping::Mapping(const MonitorSettings& monitor, const StreamSettings& stream, EventKind kind)
    : kind_(kind),
      debezium_(stream.envelope == Envelope::kDebezium),
      seed_(StableHash(monitor.name)),
      notation_{stream.decimal_mark, stream.date_order, stream.time_unit} {
  using enum MappedField::Role;
  for (const FieldPath& path : stream.id) id_.push_back(AddField("id", path, kText, true));
  time_ = AddField("time", stream.time, kTime, kind == EventKind::kPrediction);
  audit_rate_ = AddField("audit_rate", stream.audit_rate, kNumber);
  for (const auto& [path, words] : stream.filter) {
    filter_.push_back({AddField("filter", path, kText, true)});
    filter_.back().words.Add(words, true);
  }
}

Slot Mapping::AddField(std::string key, const FieldPath& path, MappedField::Role role,
                       bool required) {
  const Slot slot = tree_.Add(path);
  if (slot != kUnmapped) fields_.push_back({std::move(key), slot, role, required});
  return slot;
}

void Mapping::Map(const Row& row, const Origin& origin, Time timestamp, EventBatch& batch) {
  if (row.deleted && !TakesDeletes()) return;
  for (const Condition& condition : filter_) {
    if (!condition.words.Find(row[condition.slot])) return;
  }
  Draft draft{row, origin, batch};
  if (!ReadEventTime(draft, timestamp) || !ReadId(draft) || !ReadAuditRate(draft)) return;
  draft.key = MakeRowKey(seed_, draft.id);
  Finish(draft);
}

absl::Status Mapping::MapUnlessAmbiguous(const Row& row, const Origin& origin, Time timestamp,
                                         EventBatch& batch) {
  const size_t predictions = batch.predictions.size();
  const size_t labels = batch.labels.size();
  const size_t rejects = batch.rejects.size();
  const size_t ids = recorded_ids_ == nullptr ? 0 : recorded_ids_->size();
  Map(row, origin, timestamp, batch);
  if (ambiguity_.empty()) return absl::OkStatus();
  batch.predictions.resize(predictions);
  batch.labels.resize(labels);
  batch.rejects.resize(rejects);
  if (recorded_ids_ != nullptr) recorded_ids_->resize(ids);
  return absl::FailedPreconditionError(std::exchange(ambiguity_, {}));
}

void Mapping::Refuse(RejectReason reason, std::string detail, const Origin& origin, Time time,
                     EventBatch& batch) const {
  batch.rejects.push_back({kind_, reason, time, origin, std::move(detail)});
}

bool Mapping::Fail(const Draft& draft, RejectReason reason, Slot slot,
                   std::string_view fault) const {
  Refuse(reason, fmt::format("the field `{}` {}", tree_.paths()[slot], fault), draft.origin,
         draft.time, draft.batch);
  return false;
}

bool Mapping::IsMissing(const Value& value) {
  if (value.kind == Value::Kind::kText) return SpellsNull(value.text);
  return value.absent() || (value.kind == Value::Kind::kReal && std::isnan(value.real));
}

double Mapping::NumberOrNan(std::string_view text, Slot slot) {
  const Spelled<double> number = ReadNumber(text, notation_.decimal_mark);
  if (number.ambiguous) {
    ambiguity_ = fmt::format(
        "the comma in {} (`{}`) may be a decimal mark or a thousands separator; set `decimal_mark` "
        "to \",\" or \".\"",
        text, tree_.paths()[slot]);
  }
  return number.value.value_or(NAN);
}

bool Mapping::FailAsNoNumber(const Draft& draft, RejectReason reason, Slot slot) const {
  return Fail(draft, reason, slot,
              debezium_ ? "is not a finite number; a base64 decimal needs `decimal_scales`"
                        : "is not a finite number");
}

bool Mapping::ReadOptionalNumber(const Draft& draft, Slot slot, double& number) {
  if (draft.row[slot].absent()) return true;
  const std::optional<double> read = Number(draft.row, slot);
  number = read.value_or(number);
  return read || IsMissing(draft.row[slot]) || FailAsNoNumber(draft, RejectReason::kBadField, slot);
}

bool Mapping::ReadAuditRate(Draft& draft) {
  if (!ReadOptionalNumber(draft, audit_rate_, draft.audit_rate)) return false;
  return (draft.audit_rate >= 0 && draft.audit_rate <= 1) ||
         Fail(draft, RejectReason::kBadField, audit_rate_,
              "is outside [0, 1]; an audit rate is a probability, and 0 or empty for a row not "
              "drawn");
}

bool Mapping::ReadEventTime(Draft& draft, Time timestamp) {
  const Value& value = draft.row[time_];
  std::optional<Time> time;
  if (draft.row.deleted || value.implied || IsMissing(value)) {
    draft.time = draft.row.envelope_time.value_or(timestamp);
    if (draft.time != kNever || kind_ == EventKind::kLabel) return true;
    return Fail(draft, RejectReason::kMissingTime, time_, "is missing; `fields.time` names it");
  }
  if (value.kind == Value::Kind::kText) {
    if (IsRoundedTime(value.text)) {
      return Fail(draft, RejectReason::kBadTime, time_,
                  "is a rounded number that has lost digits; export it again in full");
    }
    if (!ReadTimeText(draft, value.text)) return false;
    time = draft.time;
  } else if (value.kind == Value::Kind::kInteger) {
    time = TimeFromCount(value.integer, notation_.time_unit);
  } else if (value.kind == Value::Kind::kReal) {
    time = TimeFromCount(value.real, notation_.time_unit);
  } else if (value.kind == Value::Kind::kTime) {
    time = FromMillis(value.integer);
  }
  const bool sound = time && *time >= kEarliestTime && *time < kLatestTime;
  draft.time = sound ? *time : kNever;
  return sound || Fail(draft, RejectReason::kBadTime, time_,
                       "is not a time, such as 2026-03-14T09:30:00Z or a count since 1970");
}

// Leaves kNever in the draft for text that is no time, and fails only if it is two.
bool Mapping::ReadTimeText(Draft& draft, std::string_view text) {
  Spelled<Time> time = ReadTime(text, notation_.date_order, notation_.time_unit);
  std::string_view doubt;
  if (time.ambiguous) {
    doubt = "may have the day or the month first; set `date_order` to day_first or month_first";
  } else if (notation_.counts_may_be_dates && !LooksLikeExcelDays(text)) {
    time.value = ReadCompactDate(text);
  } else if (notation_.counts_may_be_dates) {
    doubt = "may count Excel's days or seconds since 1970; set `time_unit` to `excel` or `s`";
  }
  if (doubt.empty()) {
    draft.time = time.value.value_or(kNever);
    return true;
  }
  ambiguity_ = fmt::format("the time {} (`{}`) {}", text, tree_.paths()[time_], doubt);
  return Fail(draft, RejectReason::kBadTime, time_, doubt);
}

bool Mapping::ReadIdPart(Draft& draft, Slot slot) {
  const Value& cell = draft.row[slot];
  const bool whole_float = notation_.untyped && IsWholeFloat(cell.text);
  const Value as_real = Value::Real(whole_float ? ReadNumber(cell.text).value.value_or(0x1p53) : 0);
  const Value& value = whole_float ? as_real : cell;
  draft.id = TextOf(value, id_buffer_);
  if (draft.id.empty()) {
    return Fail(draft, RejectReason::kMissingId, slot,
                value.nested() ? "is not text or a number" : "is missing; `fields.id` names it");
  }
  if (draft.id.size() > kLongestId) {
    return Fail(draft, RejectReason::kTooLarge, slot,
                fmt::format("is longer than an id may be ({} bytes)", kLongestId));
  }
  if (value.kind == Value::Kind::kReal ? std::abs(value.real) >= 0x1p53
                                       : IsRoundedNumber(draft.id)) {
    return Fail(draft, RejectReason::kBadField, slot,
                "is a rounded number that has lost digits; write ids as text");
  }
  return true;
}

bool Mapping::ReadId(Draft& draft) {
  if (id_.size() == 1) return ReadIdPart(draft, id_[0]);
  joined_id_.clear();
  if (id_.empty()) {
    fmt::format_to(std::back_inserter(joined_id_), "{}:{}:{}:{}", draft.origin.name,
                   draft.origin.partition, draft.origin.position, draft.row.place);
  }
  for (const Slot slot : id_) {
    if (!ReadIdPart(draft, slot)) return false;
    if (!joined_id_.empty()) joined_id_ += ':';
    for (const char c : draft.id) {
      // Escaped, so that ("a:b", "c") and ("a", "b:c") stay apart.
      if (c == ':' || c == '\\') joined_id_ += '\\';
      joined_id_ += c;
    }
  }
  draft.id = joined_id_;
  return true;
}

}  // namespace hindsight
