#include "lib/decode/decoder.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <utility>

#include "lib/decode/mapping.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

RejectReason ReasonFor(const absl::Status& failure) {
  if (absl::IsResourceExhausted(failure)) return RejectReason::kTooLarge;
  return absl::IsNotFound(failure) ? RejectReason::kUnknownSchema : RejectReason::kMalformed;
}

class MappingDecoder : public Decoder {
 public:
  MappingDecoder(std::unique_ptr<Mapping> mapping, std::unique_ptr<Reader> reader)
      : mapping_(std::move(mapping)), reader_(std::move(reader)) {}

  absl::Status Decode(const Message& message, EventBatch& batch) override {
    absl::Status status = Read(message, batch);
    if (status.ok() || absl::IsUnavailable(status)) return status;
    mapping_->Refuse(ReasonFor(status), std::string(status.message()), message.origin, kNever,
                     batch);
    return absl::OkStatus();
  }

  bool ComparesForeignText(const Message& message) override {
    bool foreign = false;
    const auto inspect = [&](Row& row) {
      for (const MappedField& field : mapping_->fields()) {
        const std::string_view text = row[field.slot].text;
        foreign |= field.key != "slices" && !simdjson::validate_utf8(text.data(), text.size());
      }
    };
    reader_->Read(message, inspect).IgnoreError();  // Decode counts it.
    return foreign;
  }

  bool needs_headers() const override { return reader_->needs_headers(); }
  void RecordIds(std::vector<std::string>* ids) override { mapping_->RecordIds(ids); }

 private:
  absl::Status Read(const Message& message, EventBatch& batch) {
    if (message.value.size() > kLargestRecord) {
      return absl::ResourceExhaustedError(
          fmt::format("the record is larger than {} MiB", kLargestRecord >> 20));
    }
    const auto values = [&] {
      return batch.features.size() + batch.slices.size() + batch.class_scores.size();
    };
    const size_t most = values() + kMostValuesInRecord;
    return reader_->Read(message, [&](Row& row) {
      if (values() < most) return mapping_->Map(row, message.origin, message.timestamp, batch);
      mapping_->Refuse(RejectReason::kTooLarge,
                       "its record has too many features, slices and classes", message.origin,
                       kNever, batch);
    });
  }

  std::unique_ptr<Mapping> mapping_;
  std::unique_ptr<Reader> reader_;
};

MadeReader MakeEnvelopeReader(const ReaderPlan& plan, const MonitorSettings& monitor) {
  switch (plan.stream->envelope) {
    case Envelope::kDebezium:
      return MakeDebeziumReader(plan);
    case Envelope::kCloudEvents:
      return MakeCloudEventsReader(plan);
    case Envelope::kKserve:
      return MakeKserveReader(plan, monitor);
    default:
      return MakeFormatReader(plan);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Decoder>> MakeDecoder(const MonitorSettings& monitor,
                                                     StreamChoice stream, Format format,
                                                     SchemaSource* schemas) {
  std::unique_ptr<Mapping> mapping = MakeMapping(monitor, stream);
  const ReaderPlan plan{&mapping->tree(), &SettingsOf(monitor, stream), format, schemas};
  ASSIGN_OR_RETURN(std::unique_ptr<Reader> reader, MakeEnvelopeReader(plan, monitor));
  return std::make_unique<MappingDecoder>(std::move(mapping), std::move(reader));
}

}  // namespace hindsight
