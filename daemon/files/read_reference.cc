#include "daemon/files/read_reference.h"

#include <fmt/format.h>

#include <memory>

#include "daemon/files/read_event_files.h"
#include "lib/base/text.h"
#include "lib/drift/reference.h"

namespace hindsight {
namespace {

// A training set has scores and features, and seldom the rest of a live event.
MonitorSettings ForReferenceRows(MonitorSettings monitor) {
  PredictionStream& stream = monitor.predictions;
  stream.id.clear();
  for (FieldPath* unused : {&stream.time, &stream.audit_rate, &stream.action, &stream.held,
                            &stream.acting, &stream.amount, &stream.entity}) {
    unused->clear();
  }
  monitor.slices.clear();
  return monitor;
}

}  // namespace

absl::Status ReadReference(MonitorSettings& monitor) {
  if (monitor.reference.kind != Reference::Kind::kFile) return absl::OkStatus();
  const MonitorSettings reading = ForReferenceRows(monitor);
  const auto rows = std::make_shared<ReferenceFile>();
  size_t rejected = 0;
  std::string first_reject;
  const absl::Status status = ReadEventFiles(
      reading, {{monitor.reference.file, {StreamChoice{}}}}, [&](const EventBatch& batch) {
        rows->Add(reading, batch);
        if (rejected == 0 && !batch.rejects.empty())
          first_reject = DescribeReject(batch.rejects.front());
        rejected += batch.rejects.size();
        return absl::OkStatus();
      });
  if (!status.ok()) {
    return absl::InvalidArgumentError(
        fmt::format("monitor {}: `reference.file`: {}", monitor.name, ToStd(status.message())));
  }
  if (rejected > 0) {
    fmt::print(stderr,
               "hindsight: warning: the reference leaves out {} rejected rows; the first is {}\n",
               rejected, first_reject);
  }
  rows->Settle();
  monitor.reference.rows = rows;
  return absl::OkStatus();
}

}  // namespace hindsight
