#include "daemon/cli/question.h"
#include "lib/report/routes/curve_routes.h"
#include "lib/report/sections/calibration_section.h"
#include "lib/report/sections/slice_section.h"
#include "lib/report/sections/workload_section.h"

namespace hindsight {

Command AnalyseCommand() {
  Command command{"analyse", "Ask for curves, the queue, calibration, slices or prevalence"};
  for (const Route* route :
       {&kCurvesRoute, &kQueueRoute, &kCalibrationRoute, &kSlicesRoute, &kPrevalenceRoute}) {
    command.subcommands.push_back(QuestionCommand(*route));
  }
  return command;
}

}  // namespace hindsight
