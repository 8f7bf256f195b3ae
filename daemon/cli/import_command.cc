#include <fmt/core.h>

#include <memory>

#include "daemon/admin/import.h"
#include "daemon/cli/file_flags.h"
#include "daemon/cluster/identity.h"
#include "daemon/cluster/import_into_cluster.h"

namespace hindsight {
namespace {

absl::Status RunImport(const FileFlags& files) {
  ASSIGN_OR_RETURN(const ReplayPlan plan, files.Plan());
  if (!plan.settings.cluster) RETURN_IF_ERROR(RefuseClusterState(plan.settings));
  ASSIGN_OR_RETURN(const std::string summary,
                   plan.settings.cluster ? ImportIntoCluster(files.config, plan) : Import(plan));
  fmt::print("{}", summary);
  return absl::OkStatus();
}

}  // namespace

Command ImportCommand() {
  const auto files = std::make_shared<FileFlags>();
  files->labels_suffice = true;
  std::vector<Flag> flags = files->Declare();
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--as-of"; });
  return {"import",
          "Add past predictions and labels to the state of a stopped daemon, or of a cluster",
          flags, [files] { return RunImport(*files); }};
}

}  // namespace hindsight
