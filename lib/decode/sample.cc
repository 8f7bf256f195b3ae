#include "lib/decode/sample.h"

#include <algorithm>

#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

using SampleFields = std::vector<SampleField>;

bool Lists(const SampleFields& fields, std::string_view path) {
  return std::ranges::count(fields, path, &SampleField::path) > 0;
}

SampleFields FieldsBelow(std::string_view prefix, const SampleFields& fields) {
  SampleFields below;
  for (const auto& [path, text] : fields) {
    if (path.starts_with(prefix)) below.push_back({path.substr(prefix.size()), text});
  }
  return below;
}

SampleFields DebeziumColumns(const SampleFields& fields, const StreamSettings& stream,
                             Format format) {
  if (Lists(fields, "payload.op")) return FieldsBelow("payload.after.", fields);
  SampleFields columns = FieldsBelow("after.", fields);
  Row row(0);
  for (auto& [path, text] : columns) {
    const auto scale = stream.decimal_scales.find(path);
    if (format == Format::kJson && scale != stream.decimal_scales.end() && !text.empty())
      text = row.Base64Decimal(text, static_cast<int64_t>(scale->second)).text;
  }
  return columns;
}

// The data's fields, then the attributes that they do not hide.
SampleFields CloudEventFields(const SampleFields& fields, const Message& message) {
  const bool structured = Lists(fields, "specversion");
  SampleFields data = structured ? FieldsBelow("data.", fields) : fields;
  SampleFields headers;
  for (const auto& [name, value] : message.headers)
    headers.push_back({std::string(name), std::string(value)});
  for (const SampleField& attribute : structured ? fields : FieldsBelow("ce_", headers)) {
    if (!attribute.path.starts_with("data.") && !Lists(data, attribute.path))
      data.push_back(attribute);
  }
  return data;
}

// Room costs time for each record, so a wide one is read again with more.
absl::StatusOr<SampleFields> ReadFields(const Message& message, const StreamSettings& stream,
                                        Format format, SchemaSource* schemas, size_t room = 125) {
  constexpr size_t kMostFields = 2000;
  const bool kserve = stream.envelope == Envelope::kKserve;
  FieldTree tree;
  if (kserve) {
    for (const char* path : {"id", "score", "model"}) tree.Add(path);
  } else if (format == Format::kCsv) {
    for (const std::string& column : stream.columns) tree.Add(column);
  } else {
    tree.GrowUpTo(room);
  }
  const ReaderPlan plan{&tree, &stream, format, schemas};
  const MonitorSettings defaults;
  ASSIGN_OR_RETURN(const std::unique_ptr<Reader> reader,
                   kserve ? MakeKserveReader(plan, defaults) : MakeFormatReader(plan));
  SampleFields fields;
  RETURN_IF_ERROR(reader->Read(message, [&](const Row& row) {
    for (Slot slot = 1; row.place == 0 && slot < tree.paths().size(); ++slot) {
      TextBuffer buffer;
      if (!row[slot].nested())
        fields.push_back({tree.paths()[slot], std::string(TextOf(row[slot], buffer))});
    }
  }));
  if (tree.paths().size() == room && room < kMostFields)
    return ReadFields(message, stream, format, schemas, 4 * room);
  return fields;
}

}  // namespace

absl::StatusOr<SampleFields> ListFields(const Message& message, const StreamSettings& stream,
                                        Format format, SchemaSource* schemas) {
  if (message.value.size() > kLargestRecord) {
    return absl::ResourceExhaustedError("the record is too large");
  }
  ASSIGN_OR_RETURN(SampleFields fields, ReadFields(message, stream, format, schemas));
  if (stream.envelope == Envelope::kDebezium) return DebeziumColumns(fields, stream, format);
  if (stream.envelope == Envelope::kCloudEvents) return CloudEventFields(fields, message);
  return fields;
}

}  // namespace hindsight
