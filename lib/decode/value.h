// What every format's reader hands to the field mapping: one plain value for each mapped path.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/time.h"

namespace hindsight {

struct Value {
  enum class Kind : uint8_t { kAbsent, kBool, kInteger, kReal, kText, kTime, kArray, kObject };

  static Value Bool(bool value) { return {.kind = Kind::kBool, .integer = value ? 1 : 0}; }
  static Value Integer(int64_t value) { return {.kind = Kind::kInteger, .integer = value}; }
  static Value Real(double value) { return {.kind = Kind::kReal, .real = value}; }
  // The decimal that the float was made from, so that 0.7f meets a threshold of 0.7.
  static Value Float(float value);
  static Value String(std::string_view text) {
    return {.kind = text.empty() ? Kind::kAbsent : Kind::kText, .text = text};
  }
  static Value Millis(int64_t millis) { return {.kind = Kind::kTime, .integer = millis}; }
  static Value Days(int64_t days);
  static Value Array(size_t size) {
    return {.kind = Kind::kArray, .integer = static_cast<int64_t>(size)};
  }
  static Value Object() { return {.kind = Kind::kObject}; }

  bool absent() const { return kind == Kind::kAbsent; }
  bool nested() const { return kind == Kind::kArray || kind == Kind::kObject; }

  Kind kind = Kind::kAbsent;  // Null and empty text are absent too.
  bool implied = false;       // A Protobuf default, which cannot be told from a field not set.
  int64_t integer = 0;        // Also a bool, a time's milliseconds or an array's size.
  double real = 0;
  std::string_view text;
};

using TextBuffer = std::array<char, 48>;

std::string_view Spell(const Value& value, TextBuffer& buffer);

// Any plain value as text, with 42.0 as 42. Empty when the value is absent or nested.
inline std::string_view TextOf(const Value& value, TextBuffer& buffer) {
  return value.kind == Value::Kind::kText ? value.text : Spell(value, buffer);
}

// A path's place in a row. Unmapped fields share the first, which is always absent.
using Slot = uint32_t;
inline constexpr Slot kUnmapped = 0;

// One event's values. Their text lies in the record, the reader or the row, until the next read.
class Row {
 public:
  explicit Row(size_t slots) : values(slots) {}

  Value& operator[](Slot slot) { return values[slot]; }
  const Value& operator[](Slot slot) const { return values[slot]; }

  // Member by member, so that a value just made goes straight from registers to its slot. A whole
  // copy would go by the stack, and stall on reading back its parts as one.
  [[gnu::always_inline]] void Set(Slot slot, const Value& value) {
    Value& into = values[slot];
    into.kind = value.kind;
    into.implied = value.implied;
    into.integer = value.integer;
    into.real = value.real;
    into.text = {value.text.data(), value.text.size()};
  }

  void Clear() {
    for (Slot slot = 0; slot < values.size(); ++slot) Set(slot, Value());
    kept_ = 0;
  }

  Value Keep(std::string_view text);
  // Integers too wide for a Value become text, which keeps every digit.
  Value Unsigned(uint64_t value);
  // A big-endian two's complement integer times 10^-scale, as Avro and Kafka Connect send them.
  Value Decimal(std::string_view unscaled, int64_t scale);
  Value Base64Decimal(std::string_view base64, int64_t scale);

  std::vector<Value> values;
  size_t place = 0;                   // Among the events of its record.
  std::optional<Time> envelope_time;  // Stands in for a missing time, before the record's own.
  bool deleted = false;               // The row left the database table that the topic follows.

 private:
  std::deque<std::string> texts_;
  size_t kept_ = 0;
};

}  // namespace hindsight
