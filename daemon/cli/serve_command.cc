#include <memory>

#include "daemon/cli/command.h"
#include "daemon/cluster/cluster_work.h"
#include "daemon/cluster/identity.h"
#include "daemon/files/load_settings.h"
#include "daemon/serve/serve.h"

namespace hindsight {

Command ServeCommand() {
  const auto config = std::make_shared<std::string>();
  const auto options = std::make_shared<ServeOptions>();
  options->reload = [config] { return LoadSettings(*config); };
  return {"serve",
          "Read predictions and labels from Kafka, and serve metrics over HTTP",
          {{"--config", "The YAML config; SIGHUP reads it again", config.get(), true},
           {"--accept-new-cluster",
            "Keep the state although the topics have moved to another Kafka cluster",
            &options->accept_new_cluster}},
          [options]() -> absl::Status {
            ASSIGN_OR_RETURN(options->settings, options->reload());
            if (!options->settings.cluster) RETURN_IF_ERROR(RefuseClusterState(options->settings));
            return Serve(*options, options->settings.cluster ? OpenClusterWork : OpenLoneWork);
          }};
}

}  // namespace hindsight
