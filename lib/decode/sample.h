// What an event holds, whatever the mapping, for drafting and checking a config. Not fast.
#pragma once

#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/stream_settings.h"
#include "lib/decode/decoder.h"

namespace hindsight {

struct SampleField {
  FieldPath path;
  std::string text;  // Empty for null.
};

// The plain values in a JSON, Avro or Protobuf message, in its own order, by the paths that
// the stream's envelope gives them. Long arrays and deep nests are cut short. `schemas` may be null
// for JSON.
absl::StatusOr<std::vector<SampleField>> ListFields(const Message& message,
                                                    const StreamSettings& stream, Format format,
                                                    SchemaSource* schemas);

}  // namespace hindsight
