// Schemas from a registry with Confluent's REST API, and from local files.
#pragma once

#include <memory>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/decode/schema_source.h"

namespace hindsight {

// Connects to nothing until a schema is asked for. With no `url`, it reads only files.
absl::StatusOr<std::unique_ptr<SchemaSource>> MakeSchemaSource(const RegistrySettings& settings);

}  // namespace hindsight
