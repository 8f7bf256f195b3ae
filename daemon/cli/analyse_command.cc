#include "daemon/cli/question.h"
#include "lib/report/decisions.h"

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
