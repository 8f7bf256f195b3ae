#include "daemon/cli/question.h"
#include "lib/report/routes/threshold_route.h"

namespace hindsight {

Command ThresholdCommand() { return QuestionCommand(kThresholdRoute); }

}  // namespace hindsight
