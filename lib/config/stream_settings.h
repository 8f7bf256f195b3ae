// How the events of one topic or file are read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/formats.h"

namespace hindsight {

// Dotted (`payload.after.id`, `outputs.0.data.1`), `$key`, `$timestamp` or `$header.NAME`.
// Empty when the field is not mapped.
using FieldPath = std::string;
inline constexpr std::string_view kKeyPrefix = "$key.";
inline constexpr std::string_view kHeaderPrefix = "$header.";

// Matched as trimmed text, ignoring case; 1.0 is 1.
using Words = std::vector<std::string>;

enum class Envelope { kNone, kDebezium, kCloudEvents, kKserve };
enum class DateOrder { kUnstated, kDayFirst, kMonthFirst };
enum class TimeUnit { kByMagnitude, kSeconds, kMillis, kMicros, kNanos, kExcelDays };

struct StreamSettings {
  std::string topic;
  Format format = Format::kJson;  // Of a topic. A file shows its own.
  Envelope envelope = Envelope::kNone;
  std::string schema_file;            // Avro or Protobuf without a registry.
  std::string message;                // Protobuf: the type within `schema_file`.
  std::vector<std::string> columns;   // CSV on a topic has no header.
  std::map<FieldPath, Words> filter;  // Only events that match every entry belong to the stream.
  DateOrder date_order = DateOrder::kUnstated;
  TimeUnit time_unit = TimeUnit::kByMagnitude;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::map<FieldPath, double> decimal_scales;  // Whole. Of Debezium's base64 decimals.
  std::string encoding = "UTF-8";              // Of files.

  std::vector<FieldPath> id = {"id"};  // Several fields make one id. None: the row's position.
  FieldPath time = "ts";
  FieldPath audit_rate;
};

struct PredictionStream : StreamSettings {
  FieldPath score = "score";
  std::map<std::string, FieldPath> model_scores;  // Several models in one event, by name.
  std::vector<FieldPath> class_scores;            // Multiclass: a column per class.
  FieldPath model = "model";
  FieldPath decision;
  FieldPath action;
  FieldPath held;
  FieldPath acting;
  FieldPath amount;
  FieldPath entity;
  // Words for true, beside 1 and true. Where a list is given, any other word is false.
  Words decision_values;
  Words held_values;
  Words acting_values;
};

}  // namespace hindsight
