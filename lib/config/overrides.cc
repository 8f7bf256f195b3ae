#include "lib/config/overrides.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "lib/config/keys.h"

namespace hindsight {

absl::Status OverrideReading(const ReadingOverrides& overrides, StreamSettings& stream) {
  for (const ConfigKey& key : ReadingKeys(stream)) {
    const auto value = overrides.find(key.name);
    if (value == overrides.end()) continue;
    if (!key.shape.read({.kind = ConfigNode::Kind::kScalar, .text = value->second}).ok()) {
      return absl::InvalidArgumentError(fmt::format(
          "--{} takes {}", absl::StrReplaceAll(key.name, {{"_", "-"}}), key.shape.form));
    }
  }
  return absl::OkStatus();
}

absl::Status OverrideReading(const ReadingOverrides& overrides, MonitorSettings& monitor) {
  for (LabelSource& source : monitor.labels.sources)
    RETURN_IF_ERROR(OverrideReading(overrides, source));
  return OverrideReading(overrides, monitor.predictions);
}

}  // namespace hindsight
