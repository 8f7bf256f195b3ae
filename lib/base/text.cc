#include "lib/base/text.h"

#include <fmt/format.h>
#include <simdjson.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace hindsight {
namespace {

constexpr size_t kLongestName = 128;
constexpr size_t kLongestStem = 100;

// The length of the printable character that `bytes` starts with, or 0.
size_t PrintableLength(std::string_view bytes) {
  if (bytes[0] == '\x7f' || static_cast<unsigned char>(bytes[0]) < ' ') return 0;
  for (size_t length = 1; length <= std::min<size_t>(4, bytes.size()); ++length) {
    if (simdjson::validate_utf8(bytes.data(), length)) return length;
  }
  return 0;
}

}  // namespace

uint64_t StableHash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string DisplayName(std::string_view bytes) {
  const bool reserved = bytes == kOtherName || bytes == kMissingName || bytes == kActingName;
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  if (!reserved && bytes.size() <= kLongestName && std::ranges::none_of(bytes, is_control) &&
      simdjson::validate_utf8(bytes.data(), bytes.size())) {
    return std::string(bytes);
  }
  std::string stem;
  for (std::string_view rest = bytes; !rest.empty() && stem.size() < kLongestStem;) {
    const size_t length = PrintableLength(rest);
    stem += length > 0 ? std::string(rest.substr(0, length))
                       : fmt::format("\\x{:02X}", static_cast<unsigned char>(rest[0]));
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return fmt::format("{}~{:016x}", stem, StableHash(bytes));
}

}  // namespace hindsight
