// Protobuf definitions, compiled by libprotobuf and reduced to the fields that are mapped.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/status.h"
#include "lib/decode/reader.h"
#include "lib/decode/schema_source.h"

namespace google::protobuf {
class FieldDescriptor;
}  // namespace google::protobuf

namespace hindsight {

struct ProtoField {
  enum class Type : uint8_t {
    kBool,
    kInt32,
    kInt64,
    kUnsigned,
    kZigzag,
    kEnum,
    kFixed32,
    kSignedFixed32,
    kFloat,
    kFixed64,
    kSignedFixed64,
    kDouble,
    kBytes,
    kMessage,
  };
  enum class Shape : uint8_t { kSingle, kRepeated, kMap };

  uint64_t number = 0;
  Type type = Type::kBytes;
  Shape shape = Shape::kSingle;
  const FieldNode* node = nullptr;
  // Of a map, the type and descriptor are those of its values.
  const google::protobuf::FieldDescriptor* descriptor = nullptr;
  bool text_keys = true;
};

// A message type as seen from one node of the field tree.
struct ProtoMessage {
  // The well-known types that stand for one value.
  enum class Meaning : uint8_t { kFields, kTimestamp, kDate, kDecimal, kMoney };

  Meaning meaning = Meaning::kFields;
  bool transparent = false;        // A wrapper or Struct, whose fields share its own node.
  std::vector<ProtoField> fields;  // By number.
  std::vector<std::pair<const FieldNode*, Value>> defaults;  // What the wire leaves out.
};

class ProtobufSchema {
 public:
  static absl::StatusOr<std::unique_ptr<ProtobufSchema>> Compile(const Schema& schema,
                                                                 const ReaderPlan& plan);
  virtual ~ProtobufSchema() = default;

  // The record's type, by Confluent's path through the file's nested messages or, with no path,
  // the stream's `message`. Null if there is no such type.
  virtual const ProtoMessage* Root(std::span<const int64_t> path) = 0;

  virtual const ProtoMessage& MessageOf(const ProtoField& field, const FieldNode& node) = 0;
};

// The name of an enum's value, or its number if the schema has none.
Value EnumValue(const ProtoField& field, int32_t number);

}  // namespace hindsight
