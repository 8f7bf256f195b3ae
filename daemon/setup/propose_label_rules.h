#pragma once

#include "daemon/setup/draft.h"

namespace hindsight {

// Reads the events through the draft, and proposes a horizon and a silence from what they show.
void ProposeLabelRules(EventSupply& supply, MonitorDraft& draft);

}  // namespace hindsight
