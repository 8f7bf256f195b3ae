// The formats of a topic's records. Another is a line here and its reader in lib/decode.
#pragma once

#include <array>
#include <string_view>

namespace hindsight {

// Each one's constant, its word in a config, and the function that makes its reader.
#define HINDSIGHT_FORMATS(FORMAT)       \
  FORMAT(kJson, "json", MakeJsonReader) \
  FORMAT(kCsv, "csv", MakeCsvReader)    \
  FORMAT(kAvro, "avro", MakeAvroReader) \
  FORMAT(kProtobuf, "protobuf", MakeProtobufReader)

#define FORMAT_CONSTANT(constant, word, make) constant,
enum class Format { HINDSIGHT_FORMATS(FORMAT_CONSTANT) };
#undef FORMAT_CONSTANT

#define FORMAT_WORD(constant, word, make) word,
inline constexpr auto kFormatNames =
    std::to_array<std::string_view>({HINDSIGHT_FORMATS(FORMAT_WORD)});
#undef FORMAT_WORD

constexpr std::string_view Name(Format format) { return kFormatNames[static_cast<size_t>(format)]; }

}  // namespace hindsight
