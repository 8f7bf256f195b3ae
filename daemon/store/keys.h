// The keys of the database. Numbers are big-endian, so that they sort as numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hindsight {

inline constexpr uint64_t kPagesInSegment = 512;

inline std::string WithNumber(std::string key, uint64_t number, int bytes) {
  while (--bytes >= 0) key += static_cast<char>(number >> 8 * bytes);
  return key;
}

// KeyFamily::kValues.
inline constexpr std::string_view kCatalogKeys = "g";
inline std::string CatalogKey(uint16_t shard) {
  return WithNumber(std::string(kCatalogKeys), shard, 2);
}
inline std::string ValueKey(uint16_t shard, std::string_view name) {
  return WithNumber("v", shard, 2).append(name);
}

// KeyFamily::kRows. Each segment of pages is followed by its part of the filter.
inline std::string GenerationPrefix(uint16_t shard, uint64_t generation) {
  return WithNumber(WithNumber("", shard, 2), generation, 8);
}
inline std::string PageKey(const std::string& prefix, uint64_t page) {
  return WithNumber(prefix, 2 * page, 5);
}
inline std::string FilterKey(const std::string& prefix, uint64_t last_page) {
  return WithNumber(prefix, 2 * last_page + 1, 5);
}

}  // namespace hindsight
