#include "lib/decode/sample.h"

#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {

absl::StatusOr<std::vector<SampleField>> ListFields(const Message& message,
                                                    const StreamSettings& stream, Format format,
                                                    SchemaSource* schemas) {
  constexpr size_t kMostFields = 2000;
  if (message.value.size() > kLargestRecord) {
    return absl::ResourceExhaustedError("the record is too large");
  }
  FieldTree tree;
  if (format == Format::kCsv) {
    for (const std::string& column : stream.columns) tree.Add(column);
  } else {
    tree.GrowUpTo(kMostFields);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Reader> reader,
                   MakeFormatReader({&tree, &stream, format, schemas}));
  std::vector<SampleField> fields;
  RETURN_IF_ERROR(reader->Read(message, [&](const Row& row) {
    for (Slot slot = 1; row.place == 0 && slot < tree.paths().size(); ++slot) {
      const Value& value = row[slot];
      if (value.nested()) continue;
      TextBuffer buffer;
      fields.push_back({tree.paths()[slot], std::string(TextOf(value, buffer)),
                        value.kind == Value::Kind::kInteger || value.kind == Value::Kind::kReal});
    }
  }));
  return fields;
}

}  // namespace hindsight
