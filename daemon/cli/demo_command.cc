#include <memory>

#include "daemon/cli/command.h"
#include "daemon/demo/demo.h"
#include "lib/config/settings.h"

namespace hindsight {

Command DemoCommand() {
  const auto listen = std::make_shared<std::string>(Settings().listen);
  return {"demo",
          "Run the daemon on an embedded broker, with a simulated fraud stream",
          {{"--listen", "Where to serve the page and the metrics", listen.get()}},
          [listen] { return RunDemo(*listen); }};
}

}  // namespace hindsight
