#pragma once

#include "lib/base/status.h"

namespace hindsight {

// From here on SIGTERM and SIGINT only leave a note, and SIGPIPE does nothing.
void CatchStopSignals();
bool StopRequested();

// The same for SIGHUP.
void CatchReloadSignal();
void RequestReload();
bool TakeReloadRequest();

// Ends the process with `outcome` unless it has ended by itself within a few seconds. For use
// once the state is saved: librdkafka can hang on closing when brokers or topics have gone.
void BoundShutdown(const absl::Status& outcome);

}  // namespace hindsight
