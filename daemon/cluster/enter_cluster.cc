#include "daemon/cluster/enter_cluster.h"

#include <fmt/format.h>

#include "daemon/cluster/topics.h"

namespace hindsight {

absl::StatusOr<std::unique_ptr<ControlLog>> EnterCluster(const Settings& settings, bool may_found) {
  RETURN_IF_ERROR(PrepareTopics(settings.kafka, may_found));
  auto control = std::make_unique<ControlLog>(settings.kafka);
  Proposal founding;  // It has no effect where there are terms already.
  if (may_found) founding.terms = Terms().Next(Terms::Phase::kRunning, settings);
  ASSIGN_OR_RETURN(const ControlLog::View charter, control->Propose(founding));
  switch (charter->terms.phase) {
    case Terms::Phase::kUnfounded:
      return absl::FailedPreconditionError(fmt::format(
          "the cluster '{}' has never run; if its topics were made anew, empty each state_dir",
          settings.kafka.group));
    case Terms::Phase::kAdopting:
      return absl::UnavailableError(
          "`hindsight cluster adopt` has not finished: wait, or run it again");
    default:
      return control;
  }
}

}  // namespace hindsight
