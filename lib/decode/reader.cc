#include "lib/decode/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

class RecordFieldsReader : public Reader {
 public:
  RecordFieldsReader(const FieldTree& tree, std::unique_ptr<Reader> inner)
      : inner_(std::move(inner)),
        key_(tree.Find("$key")),
        timestamp_(tree.Find("$timestamp")),
        place_(tree.Find("$row")) {
    constexpr std::string_view kPrefix = "$header.";
    for (const FieldPath& path : tree.paths()) {
      if (path.starts_with(kPrefix)) {
        headers_.emplace_back(path.substr(kPrefix.size()), tree.Find(path));
      }
    }
  }

  absl::Status Read(const Message& message, RowSink sink) override {
    return inner_->Read(message, [&](Row& row) {
      if (key_ != kUnmapped && !message.key.empty()) row[key_] = Value::String(message.key);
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
  Slot key_;
  Slot timestamp_;
  Slot place_;
  std::vector<std::pair<std::string, Slot>> headers_;
};

}  // namespace

MadeReader MakeFormatReader(const ReaderPlan& plan) {
  const auto make = plan.format == Format::kJson   ? MakeJsonReader
                    : plan.format == Format::kCsv  ? MakeCsvReader
                    : plan.format == Format::kAvro ? MakeAvroReader
                                                   : MakeProtobufReader;
  ASSIGN_OR_RETURN(std::unique_ptr<Reader> reader, make(plan));
  return WithRecordFields(*plan.tree, std::move(reader));
}

std::unique_ptr<Reader> WithRecordFields(const FieldTree& tree, std::unique_ptr<Reader> inner) {
  const auto is_outside = [](const FieldPath& path) { return path.starts_with('$'); };
  if (std::ranges::none_of(tree.paths(), is_outside)) return inner;
  return std::make_unique<RecordFieldsReader>(tree, std::move(inner));
}

std::optional<std::string_view> FindHeader(const Message& message, std::string_view name) {
  for (size_t place = message.headers.size(); place-- > 0;) {
    if (message.headers[place].name == name) return message.headers[place].value;
  }
  return std::nullopt;
}

absl::Status NestedTooDeeply() {
  return absl::ResourceExhaustedError(
      fmt::format("the record nests deeper than {} levels", kDeepestNesting));
}

absl::Status TooManyEvents() {
  return absl::ResourceExhaustedError(
      fmt::format("the record holds more than {} events", kMostEventsInRecord));
}

}  // namespace hindsight
