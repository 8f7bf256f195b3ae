// Where the schemas of Avro and Protobuf records come from. daemon/registry does the I/O.
#pragma once

#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/stream_settings.h"

namespace hindsight {

// How a record names its schema in a registry: by number, or by GUID in its usual spelling.
struct SchemaId {
  bool is_guid = false;
  std::string text;
};

struct SchemaText {
  std::string name;  // As the schema that refers to it calls it.
  std::string text;
};

struct Schema {
  Format format = Format::kAvro;
  // The schema itself comes last, and each part after those that it refers to.
  std::vector<SchemaText> parts;
};

// Thread-safe.
class SchemaSource {
 public:
  virtual ~SchemaSource() = default;

  // NotFound: the registry does not know the id. Unavailable: ask again later.
  virtual absl::StatusOr<Schema> Fetch(const SchemaId& id) = 0;

  // The content of a stream's `schema_file`, or of a file that it imports.
  virtual absl::StatusOr<std::string> ReadFile(const std::string& path) = 0;

  virtual bool has_registry() const = 0;
};

}  // namespace hindsight
