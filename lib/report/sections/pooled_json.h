#pragma once

#include <span>

#include "lib/report/writers/json_writer.h"
#include "lib/stats/meta_analysis.h"

namespace hindsight {

// The random-effects odds ratio, the bivariate model and its summary curve.
void WritePooled(std::span<const Confusion> tables, ZeroCells rule, JsonWriter& json);

}  // namespace hindsight
