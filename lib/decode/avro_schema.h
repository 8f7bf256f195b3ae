// An Avro schema, reduced to what reading needs. Written here because libavro drops logical types
// and allocates whatever length a damaged record claims.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/decode/reader.h"
#include "lib/decode/schema_source.h"

namespace hindsight {

struct AvroType {
  enum class Kind : uint8_t {
    kNull,
    kBoolean,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kString,
    kFixed,
    kEnum,
    kRecord,
    kArray,
    kMap,
    kUnion,
  };
  enum class Logical : uint8_t { kNone, kDays, kMillis, kMicros, kNanos, kDecimal, kUuid };

  struct Field {
    std::vector<std::string> names;  // Its own, then its aliases.
    const AvroType* type;
  };

  Kind kind = Kind::kNull;
  Logical logical = Logical::kNone;
  uint64_t size = 0;  // Of a fixed.
  int64_t scale = 0;  // Of a decimal.
  std::vector<Field> fields;
  std::vector<const AvroType*> members;  // A union's branches, or the one type of the items.
  std::vector<std::string> symbols;
};

struct AvroSchema {
  static absl::StatusOr<std::unique_ptr<AvroSchema>> Compile(const Schema& schema,
                                                             const ReaderPlan& plan);

  const AvroType* root = nullptr;
  std::deque<AvroType> types;
};

}  // namespace hindsight
