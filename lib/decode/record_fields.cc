// The paths that lie outside a record's value: its key, timestamp and headers.

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "lib/decode/framing.h"
#include "lib/decode/reader.h"
#include "lib/decode/schema_source.h"

namespace hindsight {
namespace {

// A key is JSON, plain bytes, or framed as the values are with a schema of its own.
class KeyReader {
 public:
  absl::Status Open(const ReaderPlan& plan) {
    for (const FieldPath& path : plan.tree->paths()) {
      if (!path.starts_with(kKeyPrefix)) continue;
      slots_.emplace_back(tree_.Add(path.substr(kKeyPrefix.size())), plan.tree->Find(path));
    }
    const ReaderPlan own{&tree_, &stream_, plan.format, plan.schemas};
    whole_ = plan.tree->Find("$key");
    if (whole_ != kUnmapped) slots_.emplace_back(tree_.AddRoot(), whole_);
    if (slots_.size() > (whole_ != kUnmapped ? 1 : 0)) {
      ASSIGN_OR_RETURN(json_, MakeJsonReader(own));
    }
    const bool has_schemas = plan.format == Format::kAvro || plan.format == Format::kProtobuf;
    if (!slots_.empty() && has_schemas && plan.schemas->has_registry()) {
      ASSIGN_OR_RETURN(framed_, MakeValueReader(own));
    }
    return absl::OkStatus();
  }

  // Fails only with Unavailable. A key that cannot be read has no fields.
  absl::Status Read(const Message& message) {
    values_.clear();
    if (whole_ != kUnmapped) values_.emplace_back(whole_, Value::String(message.key));
    Message key{.value = message.key};
    Header header{"__value_schema_id"};
    if (const auto schema = FindHeader(message, "__key_schema_id")) {
      header.value = *schema;
      key.headers = {&header, 1};
    }
    Reader* reader = framed_ != nullptr && FindFrame(key) ? framed_.get() : json_.get();
    if (reader == nullptr) return absl::OkStatus();
    absl::Status status = reader->Read(key, [&](const Row& row) {
      for (const auto& [from, to] : slots_) {
        if (row.place == 0 && !(to == whole_ && row[from].nested())) {
          values_.emplace_back(to, row[from]);
        }
      }
    });
    return absl::IsUnavailable(status) ? status : absl::OkStatus();
  }

  void Fill(Row& row) const {
    for (const auto& [slot, value] : values_) {
      if (!value.absent()) row[slot] = value;
    }
  }

  bool mapped() const { return !slots_.empty(); }

 private:
  StreamSettings stream_;
  FieldTree tree_;
  Slot whole_ = kUnmapped;
  std::vector<std::pair<Slot, Slot>> slots_;  // In the key's row, and in the event's.
  std::unique_ptr<Reader> json_;
  std::unique_ptr<Reader> framed_;
  std::vector<std::pair<Slot, Value>> values_;
};

class RecordFieldsReader : public Reader {
 public:
  RecordFieldsReader(const FieldTree& tree, std::unique_ptr<Reader> inner)
      : inner_(std::move(inner)), timestamp_(tree.Find("$timestamp")), place_(tree.Find("$row")) {
    for (const FieldPath& path : tree.paths()) {
      if (!path.starts_with(kHeaderPrefix)) continue;
      headers_.emplace_back(path.substr(kHeaderPrefix.size()), tree.Find(path));
    }
  }

  absl::Status Open(const ReaderPlan& plan) { return key_.Open(plan); }

  absl::Status Read(const Message& message, RowSink sink) override {
    if (key_.mapped()) RETURN_IF_ERROR(key_.Read(message));
    return inner_->Read(message, [&](Row& row) {
      key_.Fill(row);
      if (timestamp_ != kUnmapped && message.timestamp != kNever) {
        row[timestamp_] = Value::Millis(ToMillis(message.timestamp));
      }
      if (place_ != kUnmapped) row[place_] = Value::Integer(static_cast<int64_t>(row.place));
      for (const auto& [name, slot] : headers_) {
        if (const auto value = FindHeader(message, name)) row[slot] = Value::String(*value);
      }
      sink(row);
    });
  }

  bool needs_headers() const override { return !headers_.empty() || inner_->needs_headers(); }

 private:
  std::unique_ptr<Reader> inner_;
  KeyReader key_;
  Slot timestamp_;
  Slot place_;
  std::vector<std::pair<std::string, Slot>> headers_;
};

}  // namespace

MadeReader WithRecordFields(const ReaderPlan& plan, std::unique_ptr<Reader> inner) {
  const auto is_outside = [](const FieldPath& path) { return path.starts_with('$'); };
  if (std::ranges::none_of(plan.tree->paths(), is_outside)) return inner;
  auto reader = std::make_unique<RecordFieldsReader>(*plan.tree, std::move(inner));
  RETURN_IF_ERROR(reader->Open(plan));
  return reader;
}

}  // namespace hindsight
