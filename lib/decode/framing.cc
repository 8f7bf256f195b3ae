#include "lib/decode/framing.h"

#include <absl/strings/escaping.h>

#include "lib/base/text.h"
#include "lib/decode/reader.h"

namespace hindsight {

std::optional<Frame> FindFrame(const Message& message) {
  const std::optional<std::string_view> header = FindHeader(message, "__value_schema_id");
  const std::string_view bytes = header.value_or(message.value);
  const size_t size = SchemaPrefixSize(bytes);
  if (size == 0) return std::nullopt;
  return Frame{bytes.substr(0, size), bytes.substr(size), header.has_value()};
}

SchemaId SchemaIdOf(const Frame& frame) {
  const std::string_view bytes = frame.schema.substr(1);
  if (frame.schema[0] == '\1') return {true, SpellUuid(bytes)};
  uint32_t id = 0;
  for (const char byte : bytes) id = id << 8 | static_cast<unsigned char>(byte);
  return {false, std::to_string(static_cast<int32_t>(id))};
}

std::string SpellUuid(std::string_view bytes) {
  std::string text = absl::BytesToHexString(ToAbsl(bytes));
  for (const size_t place : {20, 16, 12, 8}) text.insert(place, "-");
  return text;
}

}  // namespace hindsight
