#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/string_view.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace hindsight {

// Names that the product gives. No value of a user's is ever shown as one of these.
inline constexpr std::string_view kOtherName = "(other)";
inline constexpr std::string_view kMissingName = "(missing)";
inline constexpr std::string_view kActingName = "(acting)";

// The side of the rows that are not flagged, and of those that are where no action is named.
inline constexpr std::string_view kUnflaggedName = "unflagged";
inline constexpr std::string_view kFlaggedName = "flagged";

// Debian builds Abseil with a string_view of its own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

inline std::string_view Trim(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

constexpr std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

// The same in every process and release, so it may be stored.
uint64_t StableHash(std::string_view bytes);

// A user's bytes as a name for a report or a metric label: valid UTF-8 of at most 128 bytes. Text
// that had to change ends in a hash of the original, so that distinct values stay distinct.
std::string DisplayName(std::string_view bytes);

}  // namespace hindsight
