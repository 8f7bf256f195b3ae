#include <iostream>
#include <memory>

#include "daemon/cli/command.h"
#include "lib/config/parse.h"

namespace hindsight {

Command SchemaCommand() {
  const auto table = std::make_shared<bool>(false);
  return {"schema",
          "Print the config's JSON Schema, for an editor's completion",
          {{"--table", "Print its keys as a Markdown table", table.get()}},
          [table] {
            std::cout << (*table ? SettingsTable() : SettingsSchema());
            return absl::OkStatus();
          }};
}

}  // namespace hindsight
