#pragma once

#include <string>

#include "lib/report/writers/exposition.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {

inline constexpr std::string_view kViewLabels = "monitor, model, window, basis";

// A finished part of a monitor's report, or of one view, in every format. lib/report/parts.cc
// lists what makes them.
class Section {
 public:
  virtual ~Section() = default;

  // Adds members to the monitor's, or the view's, object.
  virtual void WriteJson(JsonWriter& json) const = 0;
  // `labels` are the monitor's name or, for a view, the values of kViewLabels. The sections of a
  // slice's view are not exported.
  virtual void Export(const Exposition::Values& /*labels*/, Exposition& /*out*/) const {}
  // A line or two, each ending in a newline: the text report fits a screen. Control characters are
  // escaped later.
  virtual std::string Text() const { return {}; }
};

}  // namespace hindsight
