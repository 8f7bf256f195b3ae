// Avro's binary encoding, read with the writer's schema. Fields are found by name, which is all
// that schema evolution needs here. Time is bounded by the record's size, and nothing is allocated.

#include <memory>

#include "lib/decode/avro_schema.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"
#include "lib/decode/schema_cache.h"
#include "lib/decode/wire.h"

namespace hindsight {
namespace {

// One pass over one record. A null node means that the value is only passed over.
class AvroPass {
 public:
  // Nulls and empty records take no bytes, so only a budget bounds how many a record can claim.
  AvroPass(std::string_view body, Row& row)
      : wire_(body), row_(row), steps_left_(4096 + 8 * body.size()) {}

  absl::Status Run(const AvroType& type, const FieldNode& root) {
    Visit(type, &root, 0);
    if (too_deep_) return NestedTooDeeply();
    if (wire_.ok() && wire_.done()) return absl::OkStatus();
    return absl::InvalidArgumentError("the record does not fit its Avro schema");
  }

 private:
  void Visit(const AvroType& type, const FieldNode* node, size_t depth) {
    using enum AvroType::Kind;
    if (steps_left_ == 0) return wire_.Fail();
    --steps_left_;
    const auto set = [&](const auto& make) {
      if (node != nullptr) node->Set(row_, make());
    };
    switch (type.kind) {
      case kNull:
        return;
      case kBoolean:
        return set([byte = wire_.LittleEndian<uint8_t>()] { return Value::Bool(byte != 0); });
      case kLong:
        return set([&, count = wire_.Zigzag()] { return FromLong(type, count); });
      case kFloat:
        return set([real = wire_.LittleEndian<float>()] { return Value::Float(real); });
      case kDouble:
        return set([real = wire_.LittleEndian<double>()] { return Value::Real(real); });
      case kBytes:
      case kString:
        return set([&, bytes = Counted()] { return FromBytes(type, bytes); });
      case kFixed:
        return set([&, bytes = wire_.Bytes(type.size)] { return FromBytes(type, bytes); });
      case kEnum: {
        const auto index = static_cast<uint64_t>(wire_.Zigzag());
        if (index >= type.symbols.size()) return wire_.Fail();
        return set([&] { return Value::String(type.symbols[index]); });
      }
      default:
        return VisitNested(type, node, depth);
    }
  }

  void VisitNested(const AvroType& type, const FieldNode* node, size_t depth) {
    if (depth >= kDeepestNesting) {
      too_deep_ = true;
      return wire_.Fail();
    }
    if (type.kind == AvroType::Kind::kRecord) return VisitRecord(type, node, depth + 1);
    if (type.kind != AvroType::Kind::kUnion) return VisitBlocks(type, node, depth + 1);
    const auto index = static_cast<uint64_t>(wire_.Zigzag());
    if (index >= type.members.size()) return wire_.Fail();
    Visit(*type.members[index], node, depth);
  }

  void VisitRecord(const AvroType& type, const FieldNode* node, size_t depth) {
    if (node != nullptr && type.logical == AvroType::Logical::kDecimal) {
      const int64_t scale = wire_.Zigzag();
      return node->Set(row_, row_.Decimal(Counted(), scale));
    }
    if (node != nullptr) node->Set(row_, Value::Object());
    for (const AvroType::Field& field : type.fields) {
      if (!wire_.ok()) return;
      Visit(*field.type, node == nullptr ? nullptr : NodeOf(field, *node), depth);
    }
  }

  static const FieldNode* NodeOf(const AvroType::Field& field, const FieldNode& record) {
    for (const std::string& name : field.names) {
      if (const FieldNode* child = record.Child(name)) return child;
    }
    return nullptr;
  }

  void VisitBlocks(const AvroType& type, const FieldNode* node, size_t depth) {
    const bool is_map = type.kind == AvroType::Kind::kMap;
    size_t index = 0;
    while (const int64_t signed_count = wire_.Zigzag()) {
      auto count = static_cast<uint64_t>(signed_count);
      if (signed_count < 0) {
        count = -count;
        wire_.Zigzag();  // The block's size in bytes.
      }
      for (; count > 0 && wire_.ok(); --count, ++index) {
        const std::string_view key = is_map ? Counted() : std::string_view();
        const FieldNode* item = node == nullptr ? nullptr
                                : is_map        ? node->Child(key)
                                                : node->Item(index);
        Visit(*type.members[0], item, depth);
      }
    }
    if (node != nullptr) node->Set(row_, is_map ? Value::Object() : Value::Array(index));
  }

  std::string_view Counted() { return wire_.Bytes(wire_.Zigzag()); }

  static Value FromLong(const AvroType& type, int64_t count) {
    switch (type.logical) {
      case AvroType::Logical::kDays:
        return Value::Days(count);
      case AvroType::Logical::kMillis:
        return Value::Millis(count);
      case AvroType::Logical::kMicros:
        return Value::Millis(count / 1000);
      case AvroType::Logical::kNanos:
        return Value::Millis(count / 1'000'000);
      default:
        return Value::Integer(count);
    }
  }

  Value FromBytes(const AvroType& type, std::string_view bytes) {
    if (type.logical == AvroType::Logical::kNone || !wire_.ok()) return Value::String(bytes);
    if (type.logical == AvroType::Logical::kUuid) return row_.Keep(SpellUuid(bytes));
    return row_.Decimal(bytes, type.scale);
  }

  Wire wire_;
  Row& row_;
  size_t steps_left_;
  bool too_deep_ = false;
};

class AvroReader : public Reader {
 public:
  explicit AvroReader(const ReaderPlan& plan)
      : root_(plan.tree->root()), row_(plan.tree->MakeRow()), schemas_(plan) {}

  absl::Status Open() { return schemas_.Open(); }
  bool needs_headers() const override { return true; }

  absl::Status Read(const Message& message, RowSink sink) override {
    const std::optional<Frame> frame = FindFrame(message);
    ASSIGN_OR_RETURN(const AvroSchema* schema, schemas_.Find(frame));
    const bool prefixed = frame && !frame->in_header;
    absl::Status status = ReadBody(*schema, prefixed ? frame->rest : message.value);
    // A bare record may start as a prefix does. Only the right reading uses up its bytes exactly.
    if (!status.ok() && prefixed && schemas_.only() != nullptr) {
      status = ReadBody(*schema, message.value);
    }
    if (status.ok()) sink(row_);
    return status;
  }

 private:
  absl::Status ReadBody(const AvroSchema& schema, std::string_view body) {
    row_.Clear();
    return AvroPass(body, row_).Run(*schema.root, root_);
  }

  const FieldNode& root_;
  Row row_;
  SchemaCache<AvroSchema> schemas_;
};

}  // namespace

MadeReader MakeAvroReader(const ReaderPlan& plan) {
  auto reader = std::make_unique<AvroReader>(plan);
  RETURN_IF_ERROR(reader->Open());
  return reader;
}

}  // namespace hindsight
