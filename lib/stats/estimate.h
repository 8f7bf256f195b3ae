#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace hindsight {

// A figure that is right or absent. Intervals are 95%; an absent value may keep them as bounds.
struct Estimate {
  std::optional<double> value;
  std::optional<double> lower;
  std::optional<double> upper;
  std::optional<double> error_bound;  // The most that a sketch can differ from the exact figure.
  std::string_view method;            // A literal.
  std::string reason;                 // Why there is no value.

  bool has_interval() const { return value && lower && upper; }

  static Estimate Undefined(std::string_view why) { return {.reason = std::string(why)}; }
};

}  // namespace hindsight
