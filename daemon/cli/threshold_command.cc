#include "daemon/cli/question.h"
#include "lib/report/decisions.h"

namespace hindsight {

Command ThresholdCommand() { return QuestionCommand(kThresholdRoute); }

}  // namespace hindsight
