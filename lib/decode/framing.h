// Confluent's two ways to name a record's schema: a prefix of the value, or the same bytes in the
// header `__value_schema_id`. They are 0 and a big-endian 32-bit id, or 1 and a 16-byte GUID.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/decode/decoder.h"
#include "lib/decode/schema_source.h"

namespace hindsight {

// 0 unless `bytes` start with a schema's name.
constexpr size_t SchemaPrefixSize(std::string_view bytes) {
  const size_t size = bytes.starts_with('\0') ? 5 : bytes.starts_with('\1') ? 17 : 0;
  return size <= bytes.size() ? size : 0;
}

struct Frame {
  std::string_view schema;  // With its first byte.
  std::string_view rest;    // What follows that, in the header or the value.
  bool in_header = false;
};

std::optional<Frame> FindFrame(const Message& message);

SchemaId SchemaIdOf(const Frame& frame);

// Sixteen bytes in the usual spelling.
std::string SpellUuid(std::string_view bytes);

}  // namespace hindsight
