// What producers write that a strict JSON parser refuses, though its meaning is plain.
#pragma once

#include <string>
#include <string_view>

namespace hindsight {

// Drops a byte-order mark, quotes numbers too large for 64 bits, turns Python's NaN into null and
// its Infinity into text, and hides the bytes of strings that are not UTF-8 as private-use
// characters.
std::string RepairJson(std::string_view json);

// A string of repaired JSON with its hidden bytes back as they were.
std::string RevealBytes(std::string_view text);

}  // namespace hindsight
