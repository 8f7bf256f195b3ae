#include "lib/decode/protobuf_schema.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <set>
#include <string>

#include "lib/base/text.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

namespace pb = google::protobuf;

class FirstProtoError : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  void AddError(int line, pb::io::ColumnNumber /*column*/, const std::string& text) override {
    status.Update(absl::InvalidArgumentError(fmt::format("line {}: {}", line + 1, text)));
  }
  void AddError(const std::string& /*file*/, const std::string& element,
                const pb::Message* /*descriptor*/, ErrorLocation /*location*/,
                const std::string& text) override {
    status.Update(absl::InvalidArgumentError(fmt::format("{}: {}", element, text)));
  }

  absl::Status status;
};

// libprotobuf's parser recurses without a limit of its own.
bool NestsTooDeeply(std::string_view text) {
  size_t depth = 0;
  return std::ranges::any_of(text, [&](char c) {
    if (c == '}' && depth > 0) --depth;
    return c == '{' && ++depth > kDeepestNesting;
  });
}

// A registry holds either a .proto file or, as some clients send it, its descriptor in base64.
absl::Status ParseProtoFile(const std::string& text, pb::FileDescriptorProto& file) {
  if (std::string bytes; absl::Base64Unescape(text, &bytes) && file.ParseFromString(bytes)) {
    return absl::OkStatus();
  }
  if (NestsTooDeeply(text)) return absl::InvalidArgumentError("it nests too deeply");
  file.Clear();
  FirstProtoError error;
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokenizer(&input, &error);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.Parse(&tokenizer, &file);
  return error.status;
}

ProtoField::Type ProtoTypeOf(const pb::FieldDescriptor& field) {
  using enum ProtoField::Type;
  // In the order of FieldDescriptor::Type, which starts at 1.
  static constexpr ProtoField::Type kTypes[] = {
      kDouble,   kFloat, kInt64,         kUnsigned,      kInt32,   kFixed64,
      kFixed32,  kBool,  kBytes,         kMessage,       kMessage, kBytes,
      kUnsigned, kEnum,  kSignedFixed32, kSignedFixed64, kZigzag,  kZigzag};
  return kTypes[field.type() - 1];
}

ProtoMessage::Meaning MeaningOf(const std::string& type) {
  using enum ProtoMessage::Meaning;
  if (type == "google.protobuf.Timestamp") return kTimestamp;
  if (type == "google.type.Date") return kDate;
  if (type == "google.type.Money") return kMoney;
  return type == "confluent.type.Decimal" ? kDecimal : kFields;
}

// What a field that is not on the wire holds, where that is not simply "nothing".
Value DefaultOf(const ProtoField& field) {
  const pb::FieldDescriptor& declared = *field.descriptor;
  Value value;
  if (field.shape != ProtoField::Shape::kSingle) return value;
  if (declared.has_presence() && !declared.has_default_value()) return value;
  switch (declared.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return Value::Integer(declared.default_value_int32());
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return Value::Integer(declared.default_value_int64());
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return Value::Integer(declared.default_value_uint32());
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return Value::Integer(static_cast<int64_t>(declared.default_value_uint64()));
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return Value::Real(declared.default_value_double());
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return Value::Float(declared.default_value_float());
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return Value::Bool(declared.default_value_bool());
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return EnumValue(field, declared.default_value_enum()->number());
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return Value::String(declared.default_value_string());
    default:
      return value;
  }
}

ProtoField BindField(const pb::FieldDescriptor& declared, const FieldNode* node) {
  ProtoField field{.number = static_cast<uint64_t>(declared.number()), .node = node};
  field.descriptor = &declared;
  if (declared.is_map()) {
    field.shape = ProtoField::Shape::kMap;
    field.descriptor = declared.message_type()->map_value();
    field.text_keys = ProtoTypeOf(*declared.message_type()->map_key()) == ProtoField::Type::kBytes;
  } else if (declared.is_repeated()) {
    field.shape = ProtoField::Shape::kRepeated;
  }
  field.type = ProtoTypeOf(*field.descriptor);
  return field;
}

ProtoMessage BindMessage(const pb::Descriptor& type, const FieldNode& node) {
  const std::string& file = type.file()->name();
  ProtoMessage message{.meaning = MeaningOf(type.full_name()),
                       .transparent = file == "google/protobuf/wrappers.proto" ||
                                      file == "google/protobuf/struct.proto"};
  if (message.meaning != ProtoMessage::Meaning::kFields) return message;
  for (int place = 0; place < type.field_count(); ++place) {
    const pb::FieldDescriptor& declared = *type.field(place);
    const FieldNode* child = message.transparent ? &node : node.Child(declared.name());
    if (child == nullptr) child = node.Child(declared.json_name());
    if (child == nullptr) continue;
    message.fields.push_back(BindField(declared, child));
    if (Value value = DefaultOf(message.fields.back()); !value.absent()) {
      value.implied = !message.transparent;
      message.defaults.emplace_back(child, value);
    }
  }
  std::ranges::sort(message.fields, {}, &ProtoField::number);
  return message;
}

class PooledSchema : public ProtobufSchema {
 public:
  explicit PooledSchema(const ReaderPlan& plan) : plan_(plan) {
    // Registries leave out imports that they deem built in, such as confluent/meta.proto.
    pool_.AllowUnknownDependencies();
  }

  absl::Status Load(const Schema& schema) {
    for (const SchemaText& part : schema.parts) {
      const size_t slash = part.name.rfind('/');
      folder_ = slash == std::string::npos ? "" : part.name.substr(0, slash + 1);
      RETURN_IF_ERROR(AddText(part.name, part.text));
    }
    if (file_ == nullptr || file_->message_type_count() == 0) {
      return absl::InvalidArgumentError("it defines no message");
    }
    const std::string& name = plan_.stream->message;
    if (name.empty() || plan_.stream->schema_file.empty()) {
      if (file_->message_type_count() == 1) stated_ = file_->message_type(0);
      return absl::OkStatus();
    }
    stated_ = pool_.FindMessageTypeByName(name);
    if (stated_ == nullptr) stated_ = pool_.FindMessageTypeByName(file_->package() + "." + name);
    if (stated_ != nullptr) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("it defines no message {}", name));
  }

  const ProtoMessage* Root(std::span<const int64_t> path) override {
    const bool names_one = !plan_.stream->message.empty() && stated_ != nullptr;
    const pb::Descriptor* type = path.empty() || names_one ? stated_ : TypeAt(path);
    return type == nullptr ? nullptr : &Bound(*type, plan_.tree->root());
  }

  const ProtoMessage& MessageOf(const ProtoField& field, const FieldNode& node) override {
    return Bound(*field.descriptor->message_type(), node);
  }

 private:
  const pb::Descriptor* TypeAt(std::span<const int64_t> path) const {
    const pb::Descriptor* type = nullptr;
    for (const int64_t index : path) {
      const int count = type == nullptr ? file_->message_type_count() : type->nested_type_count();
      if (index < 0 || index >= count) return nullptr;
      const int place = static_cast<int>(index);
      type = type == nullptr ? file_->message_type(place) : type->nested_type(place);
    }
    return type;
  }

  const ProtoMessage& Bound(const pb::Descriptor& type, const FieldNode& node) {
    std::unique_ptr<ProtoMessage>& bound = bound_[{&type, &node}];
    if (bound == nullptr) bound = std::make_unique<ProtoMessage>(BindMessage(type, node));
    return *bound;
  }

  absl::Status AddText(const std::string& name, const std::string& text) {
    if (pool_.FindFileByName(name) != nullptr) return absl::OkStatus();
    pb::FileDescriptorProto file;
    RETURN_IF_ERROR(ParseProtoFile(text, file));
    file.set_name(name);
    return AddFile(file);
  }

  absl::Status AddFile(const pb::FileDescriptorProto& file) {
    for (const std::string& name : file.dependency()) RETURN_IF_ERROR(Import(name));
    FirstProtoError error;
    file_ = pool_.BuildFileCollectingErrors(file, &error);
    return error.status;
  }

  absl::Status Import(const std::string& name) {
    if (pool_.FindFileByName(name) != nullptr || !imported_.insert(name).second) {
      return absl::OkStatus();
    }
    if (const pb::FileDescriptor* known =
            pb::DescriptorPool::generated_pool()->FindFileByName(name)) {
      pb::FileDescriptorProto file;
      known->CopyTo(&file);
      return AddFile(file);
    }
    // Only a local schema may name local files.
    if (plan_.stream->schema_file.empty()) return absl::OkStatus();
    const absl::StatusOr<std::string> text = plan_.schemas->ReadFile(folder_ + name);
    if (text.ok()) return AddText(name, *text);
    const bool built_in = name.starts_with("google/") || name.starts_with("confluent/");
    return built_in ? absl::OkStatus() : text.status();
  }

  ReaderPlan plan_;
  pb::DescriptorPool pool_;
  std::string folder_;
  std::set<std::string> imported_;
  const pb::FileDescriptor* file_ = nullptr;
  const pb::Descriptor* stated_ = nullptr;
  absl::flat_hash_map<std::pair<const pb::Descriptor*, const FieldNode*>,
                      std::unique_ptr<ProtoMessage>>
      bound_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ProtobufSchema>> ProtobufSchema::Compile(const Schema& schema,
                                                                        const ReaderPlan& plan) {
  auto compiled = std::make_unique<PooledSchema>(plan);
  RETURN_IF_ERROR(compiled->Load(schema));
  return compiled;
}

Value EnumValue(const ProtoField& field, int32_t number) {
  const pb::EnumDescriptor& type = *field.descriptor->enum_type();
  if (type.full_name() == "google.protobuf.NullValue") return {};
  const pb::EnumValueDescriptor* value = type.FindValueByNumber(number);
  return value == nullptr ? Value::Integer(number) : Value::String(value->name());
}

}  // namespace hindsight
