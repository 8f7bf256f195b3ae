#include "lib/config/parse.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "lib/base/text.h"
#include "lib/config/keys.h"

namespace hindsight {
namespace {

void AppendKeyRows(const Shape& shape, const std::string& prefix, std::string& table) {
  for (const ConfigKey& key : shape.keys) {
    const Shape& value = key.shape;
    std::string initial = value.initial.empty() ? "" : fmt::format("`{}`", value.initial);
    if (key.required) initial = "required";
    const std::string form = absl::StrReplaceAll(value.form, {{"|", "\\|"}, {" or `\t`", ""}});
    table += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, key.name, form, initial, key.help);
    // A monitor's keys are most of the table, and go without a prefix.
    AppendKeyRows(value, key.name == "monitors" ? "" : prefix + key.name + value.to_keys + ".",
                  table);
  }
}

}  // namespace

absl::StatusOr<Settings> ParseSettings(std::string_view yaml, std::string_view file_name,
                                       const SecretLookup& secrets) {
  Settings settings;
  const absl::StatusOr<ConfigNode> root = ParseYaml(yaml, secrets);
  const absl::Status status = root.ok() ? SettingsShape(settings).read(*root) : root.status();
  if (status.ok()) return settings;
  return absl::InvalidArgumentError(fmt::format("{}:{}", file_name, ToStd(status.message())));
}

std::string SettingsSchema() {
  Settings settings;
  Shape::Schema schema = SettingsShape(settings).schema;
  schema.insert(schema.begin(), {{"$schema", R"("http://json-schema.org/draft-07/schema#")"},
                                 {"title", R"("hindsight configuration")"}});
  return SchemaJson(schema) + "\n";
}

std::string SettingsTable() {
  Settings settings;
  std::string table = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  AppendKeyRows(SettingsShape(settings), "", table);
  return table;
}

}  // namespace hindsight
