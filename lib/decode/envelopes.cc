// Envelopes that put one event's fields under a prefix. Each mapped path is looked for in a few
// places of the record, and the first that has it gives the value.

#include <initializer_list>
#include <memory>
#include <vector>

#include "lib/base/parse_time.h"
#include "lib/decode/reader.h"

namespace hindsight {
namespace {

using Places = std::vector<Slot>;

class EnvelopeReader : public Reader {
 public:
  explicit EnvelopeReader(const FieldTree& mapped) : row_(mapped.MakeRow()) {}

  absl::Status Open(ReaderPlan plan) {
    plan.tree = &tree_;
    ASSIGN_OR_RETURN(inner_, MakeFormatReader(plan));
    return absl::OkStatus();
  }

  absl::Status Read(const Message& message, RowSink sink) override {
    return inner_->Read(message, [&](const Row& whole) {
      row_.Clear();
      row_.place = whole.place;
      if (Unwrap(whole, row_)) sink(row_);
    });
  }

  bool needs_headers() const override { return inner_->needs_headers(); }

 protected:
  Places At(std::initializer_list<FieldPath> paths) {
    Places places;
    for (const FieldPath& path : paths) places.push_back(tree_.Add(path));
    return places;
  }

  static const Value& First(const Row& whole, const Places& places) {
    for (const Slot slot : places) {
      if (!whole[slot].absent()) return whole[slot];
    }
    return whole[kUnmapped];
  }

  // `places` has an entry for each mapped slot.
  static void Gather(const Row& whole, const std::vector<Places>& places, Row& row) {
    for (Slot slot = 1; slot < places.size(); ++slot) row[slot] = First(whole, places[slot]);
  }

 private:
  // False if the record carries no event.
  virtual bool Unwrap(const Row& whole, Row& row) = 0;

  FieldTree tree_;
  std::unique_ptr<Reader> inner_;
  Row row_;
};

class DebeziumReader : public EnvelopeReader {
 public:
  DebeziumReader(const FieldTree& mapped, const StreamSettings& stream, Format format)
      : EnvelopeReader(mapped),
        json_(format == Format::kJson),
        time_(stream.time_unit == TimeUnit::kByMagnitude ? mapped.Find(stream.time) : kUnmapped),
        wrapper_(At({"payload.op"})),
        operation_(At({"op", "payload.op"})),
        change_time_(At({"source.ts_ms", "payload.source.ts_ms", "ts_ms", "payload.ts_ms"})) {
    for (const FieldPath& path : mapped.paths()) {
      after_.push_back(At({"after." + path, "payload.after." + path, path, "payload." + path}));
      before_.push_back(At({"before." + path, "payload.before." + path, path, "payload." + path}));
      decimals_.push_back({At({"after." + path + ".scale"}), At({"after." + path + ".value"})});
      if (const auto scale = stream.decimal_scales.find(path); scale != stream.decimal_scales.end())
        decimals_.back().stated_scale = static_cast<int64_t>(scale->second);
    }
  }

  absl::Status Read(const Message& message, RowSink sink) override {
    const bool tombstone = message.value.empty() || message.value == "null" ||
                           message.value == R"({"schema":null,"payload":null})";
    return tombstone ? absl::OkStatus() : EnvelopeReader::Read(message, sink);
  }

 private:
  // With no schema, a column's scale is either beside its digits or known only to the config.
  struct DecimalColumn {
    Places scale;
    Places digits;
    std::optional<int64_t> stated_scale;
  };

  void ReadDecimals(const Row& whole, Row& row) const {
    for (Slot slot = 1; slot < decimals_.size(); ++slot) {
      const DecimalColumn& column = decimals_[slot];
      Value& value = row[slot];
      if (value.kind == Value::Kind::kText && column.stated_scale) {
        value = row.Base64Decimal(value.text, *column.stated_scale);
      } else if (value.kind == Value::Kind::kObject &&
                 First(whole, column.scale).kind == Value::Kind::kInteger) {
        value =
            row.Base64Decimal(First(whole, column.digits).text, First(whole, column.scale).integer);
      }
    }
  }

  bool Unwrap(const Row& whole, Row& row) override {
    const std::string_view operation = First(whole, operation_).text;
    if (operation == "t" || operation == "m") return false;  // A truncation, or a message.
    row.deleted = operation == "d";
    Gather(whole, row.deleted ? before_ : after_, row);
    if (json_ && First(whole, wrapper_).absent()) ReadDecimals(whole, row);
    // A DATE column comes as a count of days, which only its size tells from a timestamp.
    constexpr int64_t kMostDays = 100'000;
    if (Value& time = row[time_]; time.kind == Value::Kind::kInteger && time.integer < kMostDays) {
      time = Value::Days(time.integer);
    }
    row.envelope_time.reset();
    if (const Value& changed = First(whole, change_time_); operation == "r") {
      row.envelope_time = kNever;  // When a snapshot was taken says nothing of its rows.
    } else if (changed.kind == Value::Kind::kInteger) {
      row.envelope_time = TimeFromEpoch(changed.integer);
    }
    return true;
  }

  bool json_;
  Slot time_;
  Places wrapper_;
  Places operation_;
  Places change_time_;
  std::vector<Places> after_;
  std::vector<Places> before_;
  std::vector<DecimalColumn> decimals_;
};

class CloudEventsReader : public EnvelopeReader {
 public:
  explicit CloudEventsReader(const FieldTree& mapped)
      : EnvelopeReader(mapped),
        version_(At({"specversion"})),
        structured_time_(At({"time"})),
        binary_time_(At({"$header.ce_time"})) {
    constexpr std::string_view kAttribute = "$header.ce_";
    constexpr std::string_view kData = "data.";
    for (const FieldPath& path : mapped.paths()) {
      structured_.push_back(path.starts_with(kAttribute)
                                ? At({path.substr(kAttribute.size()), path})
                                : At({"data." + path, path}));
      binary_.push_back(path.starts_with(kData) ? At({path, path.substr(kData.size())})
                                                : At({path, "$header.ce_" + path}));
    }
  }

 private:
  bool Unwrap(const Row& whole, Row& row) override {
    const bool structured = !First(whole, version_).absent();
    Gather(whole, structured ? structured_ : binary_, row);
    const Value& time = First(whole, structured ? structured_time_ : binary_time_);
    row.envelope_time = ParseIsoTime(time.text);
    return true;
  }

  Places version_;
  Places structured_time_;
  Places binary_time_;
  std::vector<Places> structured_;
  std::vector<Places> binary_;
};

MadeReader Opened(std::unique_ptr<EnvelopeReader> reader, const ReaderPlan& plan) {
  RETURN_IF_ERROR(reader->Open(plan));
  return reader;
}

}  // namespace

MadeReader MakeDebeziumReader(const ReaderPlan& plan) {
  return Opened(std::make_unique<DebeziumReader>(*plan.tree, *plan.stream, plan.format), plan);
}

MadeReader MakeCloudEventsReader(const ReaderPlan& plan) {
  return Opened(std::make_unique<CloudEventsReader>(*plan.tree), plan);
}

}  // namespace hindsight
