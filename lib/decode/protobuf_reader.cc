// Protobuf's wire format, read without building a message: unmapped fields are only passed over.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "lib/decode/protobuf_schema.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"
#include "lib/decode/schema_cache.h"
#include "lib/decode/wire.h"

namespace hindsight {
namespace {

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kCounted = 2, kFixed32 = 5 };

struct WireField {
  uint64_t number = 0;
  WireType type = WireType::kVarint;
  uint64_t bits = 0;
  std::string_view bytes;
};

WireType WireTypeOf(ProtoField::Type type) {
  if (type <= ProtoField::Type::kEnum) return WireType::kVarint;
  if (type <= ProtoField::Type::kFloat) return WireType::kFixed32;
  return type <= ProtoField::Type::kDouble ? WireType::kFixed64 : WireType::kCounted;
}

WireField TakeValue(Wire& wire, WireType type) {
  WireField field{.type = type};
  switch (type) {
    case WireType::kVarint:
      field.bits = wire.Varint();
      break;
    case WireType::kFixed64:
      field.bits = wire.LittleEndian<uint64_t>();
      break;
    case WireType::kFixed32:
      field.bits = wire.LittleEndian<uint32_t>();
      break;
    case WireType::kCounted:
      field.bytes = wire.Bytes(wire.Varint());
      break;
    default:
      wire.Fail();
  }
  return field;
}

WireField TakeField(Wire& wire) {
  const uint64_t tag = wire.Varint();
  WireField field = TakeValue(wire, static_cast<WireType>(tag & 7));
  field.number = tag >> 3;
  if (field.number == 0) wire.Fail();
  return field;
}

// One pass over one record.
class ProtobufPass {
 public:
  ProtobufPass(ProtobufSchema& schema, Row& row) : schema_(schema), row_(row) {}

  absl::Status Run(const ProtoMessage& message, std::string_view body) {
    VisitFields(message, body, 0);
    if (too_deep_) return NestedTooDeeply();
    return ok_ ? absl::OkStatus()
               : absl::InvalidArgumentError("the record does not fit its Protobuf schema");
  }

 private:
  using FirstFields = std::array<WireField, 4>;

  void VisitFields(const ProtoMessage& message, std::string_view bytes, size_t depth) {
    for (const auto& [node, value] : message.defaults) {
      if (row_[node->slot()].absent()) node->Set(row_, value);
    }
    absl::InlinedVector<uint32_t, 16> items(message.fields.size());
    Wire wire(bytes);
    while (!wire.done() && ok_) {
      const WireField found = TakeField(wire);
      const auto field =
          std::ranges::lower_bound(message.fields, found.number, {}, &ProtoField::number);
      if (field == message.fields.end() || field->number != found.number) continue;
      if (field->shape == ProtoField::Shape::kSingle) {
        Visit(*field, found, field->node, depth);
      } else if (field->shape == ProtoField::Shape::kMap) {
        VisitEntry(*field, found, depth);
      } else {
        VisitItems(*field, found, items[field - message.fields.begin()], depth);
      }
    }
    ok_ &= wire.ok();
  }

  void VisitItems(const ProtoField& field, const WireField& found, uint32_t& count, size_t depth) {
    const WireType type = WireTypeOf(field.type);
    if (found.type == WireType::kCounted && type != WireType::kCounted) {
      Wire packed(found.bytes);
      while (!packed.done())
        Visit(field, TakeValue(packed, type), field.node->Item(count++), depth);
      ok_ &= packed.ok();
    } else {
      Visit(field, found, field.node->Item(count++), depth);
    }
    field.node->Set(row_, Value::Array(count));
  }

  void VisitEntry(const ProtoField& field, const WireField& found, size_t depth) {
    FirstFields entry = Split(found.bytes);
    if (entry[2].number == 0) entry[2].type = WireTypeOf(field.type);
    TextBuffer buffer;
    const std::string_view key =
        field.text_keys ? entry[1].bytes
                        : TextOf(Value::Integer(static_cast<int64_t>(entry[1].bits)), buffer);
    field.node->Set(row_, Value::Object());
    Visit(field, entry[2], field.node->Child(key), depth);
  }

  void Visit(const ProtoField& field, const WireField& found, const FieldNode* node, size_t depth) {
    ok_ &= found.type == WireTypeOf(field.type);
    if (node == nullptr || !ok_) return;
    if (field.type != ProtoField::Type::kMessage) return node->Set(row_, Scalar(field, found));
    if (depth >= kDeepestNesting) {
      too_deep_ = true;
      ok_ = false;
      return;
    }
    const ProtoMessage& message = schema_.MessageOf(field, *node);
    if (message.meaning != ProtoMessage::Meaning::kFields) {
      return node->Set(row_, WellKnown(message.meaning, Split(found.bytes)));
    }
    if (!message.transparent) node->Set(row_, Value::Object());
    VisitFields(message, found.bytes, depth + 1);
  }

  Value Scalar(const ProtoField& field, const WireField& found) {
    using enum ProtoField::Type;
    switch (field.type) {
      case kBool:
        return Value::Bool(found.bits != 0);
      case kInt32:
      case kSignedFixed32:
        return Value::Integer(static_cast<int32_t>(found.bits));
      case kInt64:
      case kSignedFixed64:
        return Value::Integer(static_cast<int64_t>(found.bits));
      case kZigzag:
        return Value::Integer(FromZigzag(found.bits));
      case kEnum:
        return EnumValue(field, static_cast<int32_t>(found.bits));
      case kFloat:
        return Value::Float(std::bit_cast<float>(static_cast<uint32_t>(found.bits)));
      case kDouble:
        return Value::Real(std::bit_cast<double>(found.bits));
      case kBytes:
        return Value::String(found.bytes);
      default:
        return row_.Unsigned(found.bits);
    }
  }

  // The fields 1 to 3 of a small message, by number.
  FirstFields Split(std::string_view bytes) {
    FirstFields fields;
    Wire wire(bytes);
    while (!wire.done()) {
      const WireField field = TakeField(wire);
      if (field.number < fields.size()) fields[field.number] = field;
    }
    ok_ &= wire.ok();
    return fields;
  }

  Value WellKnown(ProtoMessage::Meaning meaning, const FirstFields& fields) {
    const auto wide = [&](size_t number) { return static_cast<int64_t>(fields[number].bits); };
    const auto narrow = [&](size_t number) { return static_cast<int32_t>(fields[number].bits); };
    if (meaning == ProtoMessage::Meaning::kDecimal) return row_.Decimal(fields[1].bytes, narrow(3));
    if (meaning == ProtoMessage::Meaning::kMoney) return Value::Real(wide(2) + narrow(3) / 1e9);
    if (meaning == ProtoMessage::Meaning::kDate) {
      return row_.Keep(fmt::format("{:04}-{:02}-{:02}", narrow(1), narrow(2), narrow(3)));
    }
    constexpr int64_t kMostSeconds = int64_t{1} << 40;
    return Value::Millis(std::clamp(wide(1), -kMostSeconds, kMostSeconds) * 1000 +
                         narrow(2) / 1'000'000);
  }

  ProtobufSchema& schema_;
  Row& row_;
  bool ok_ = true;
  bool too_deep_ = false;
};

class ProtobufReader : public Reader {
 public:
  explicit ProtobufReader(const ReaderPlan& plan) : row_(plan.tree->MakeRow()), schemas_(plan) {}

  absl::Status Open() { return schemas_.Open(); }
  bool needs_headers() const override { return true; }

  absl::Status Read(const Message& message, RowSink sink) override {
    // No bare record starts as a prefix does, since there is no field 0.
    const std::optional<Frame> frame = FindFrame(message);
    if (!frame && message.value.empty()) return absl::InvalidArgumentError("the record is empty");
    ASSIGN_OR_RETURN(ProtobufSchema * schema, schemas_.Find(frame));
    std::string_view body = message.value;
    path_.clear();
    if (frame) {
      Wire wire(frame->rest);
      if (!frame->in_header || !wire.done()) TakePath(wire);
      if (!wire.ok()) return absl::InvalidArgumentError("the record's message index is damaged");
      if (!frame->in_header) body = wire.rest();
      if (path_.empty()) path_.push_back(0);
    }
    const ProtoMessage* type = schema->Root(path_);
    if (type == nullptr) {
      return absl::NotFoundError(frame ? "the schema has no message at the record's index"
                                       : "the schema has several messages; `message` picks one");
    }
    row_.Clear();
    RETURN_IF_ERROR(ProtobufPass(*schema, row_).Run(*type, body));
    sink(row_);
    return absl::OkStatus();
  }

 private:
  void TakePath(Wire& wire) {
    const auto count = static_cast<uint64_t>(wire.Zigzag());
    if (count > kDeepestNesting) return wire.Fail();
    while (path_.size() < count) path_.push_back(wire.Zigzag());
  }

  Row row_;
  SchemaCache<ProtobufSchema> schemas_;
  std::vector<int64_t> path_;
};

}  // namespace

MadeReader MakeProtobufReader(const ReaderPlan& plan) {
  auto reader = std::make_unique<ProtobufReader>(plan);
  RETURN_IF_ERROR(reader->Open());
  return reader;
}

}  // namespace hindsight
