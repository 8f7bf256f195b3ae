#include <fmt/core.h>

#include <memory>

#include "daemon/cli/command.h"
#include "daemon/cluster/adopt.h"
#include "daemon/cluster/cluster_work.h"
#include "daemon/cluster/configure_cluster.h"
#include "daemon/files/load_settings.h"

namespace hindsight {

Command ClusterCommand() {
  const auto config = std::make_shared<std::string>();
  const auto action = [&](std::string name, std::string help, auto run) {
    return Command{std::move(name),
                   std::move(help),
                   {{"--config", "The config, with `cluster: true`", config.get(), true}},
                   [config, run]() -> absl::Status {
                     ASSIGN_OR_RETURN(Settings loaded, LoadSettings(*config));
                     const auto settings = std::make_shared<const Settings>(std::move(loaded));
                     RETURN_IF_ERROR(CheckClusterSettings(settings));
                     ASSIGN_OR_RETURN(const std::string outcome, run(settings));
                     fmt::print("{}\n", outcome);
                     return absl::OkStatus();
                   }};
  };
  return {.name = "cluster",
          .help = "Move a lone daemon's state into a cluster, or change a cluster's config",
          .subcommands = {
              action("adopt",
                     "Make a new cluster from the state in `state_dir`, with the daemon stopped",
                     Adopt),
              action("configure", "Put this config's monitors in force, with the instances running",
                     ConfigureCluster)}};
}

}  // namespace hindsight
