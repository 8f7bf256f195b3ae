// What a reader must know before trusting a figure.
#pragma once

#include "lib/report/views/monitor_report.h"

namespace hindsight {

// Notes the losses and config changes that touch a view.
absl::Status NoteCaveats(Reading& reading, Draft& draft);

// Warns of rejects, losses, labels that found no row, thin sides and an unknown acting model.
absl::Status WarnOfInput(MonitorReport& report);

// Warns of a model whose AUC is clearly under one half.
absl::Status WarnOfDirection(MonitorReport& report);

// As "labels.csv:12" or "labels partition 0 offset 12". Empty if unknown.
std::string PlaceOf(const RejectExample& example);

}  // namespace hindsight
