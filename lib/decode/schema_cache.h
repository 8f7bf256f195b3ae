// Finds the schema that a record was written with, and compiles each only once.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "lib/base/text.h"
#include "lib/decode/framing.h"
#include "lib/decode/reader.h"
#include "lib/decode/schema_source.h"

namespace hindsight {

// `Compiled` has: static absl::StatusOr<std::unique_ptr<Compiled>> Compile(const Schema&, const
// ReaderPlan&).
template <typename Compiled>
class SchemaCache {
 public:
  explicit SchemaCache(const ReaderPlan& plan) : plan_(plan) {}

  // Compiles the stream's one schema file, if it has one, so that a mistake shows at the start.
  absl::Status Open() {
    const std::string& file = plan_.stream->schema_file;
    if (plan_.schemas == nullptr || (file.empty() && !plan_.schemas->has_registry())) {
      return absl::InvalidArgumentError(fmt::format(
          "the topic {} needs `schema_registry.url` or a `schema_file`", plan_.stream->topic));
    }
    if (file.empty() || file.find(kIdMark) != std::string::npos) return absl::OkStatus();
    const absl::StatusOr<Schema> schema = ReadFile(file);
    Entry compiled = schema.ok() ? Compiled::Compile(*schema, plan_) : schema.status();
    if (!compiled.ok()) {
      return absl::InvalidArgumentError(
          fmt::format("schema_file {}: {}", file, ToStd(compiled.status().message())));
    }
    only_ = *std::move(compiled);
    return absl::OkStatus();
  }

  // The schema of every record, or null where each names its own.
  Compiled* only() const { return only_.get(); }

  // Valid until the next call. Fails as Reader::Read does.
  absl::StatusOr<Compiled*> Find(const std::optional<Frame>& frame) {
    if (only_ != nullptr) return only_.get();
    if (!frame) {
      return absl::InvalidArgumentError(
          "the record names no schema; records without the Confluent framing need a `schema_file`");
    }
    auto found = entries_.find(ToAbsl(frame->schema));
    if (found == entries_.end()) {
      const SchemaId id = SchemaIdOf(*frame);
      ASSIGN_OR_RETURN(const Schema schema, Fetch(id));
      if (entries_.size() == kMostSchemas) entries_.clear();
      found = entries_.emplace(std::string(frame->schema), Compile(id, schema)).first;
    }
    if (!found->second.ok()) return found->second.status();
    return found->second->get();
  }

 private:
  using Entry = absl::StatusOr<std::unique_ptr<Compiled>>;

  static constexpr std::string_view kIdMark = "{id}";
  static constexpr size_t kMostSchemas = 256;

  absl::StatusOr<Schema> ReadFile(const std::string& path) const {
    ASSIGN_OR_RETURN(std::string text, plan_.schemas->ReadFile(path));
    return Schema{plan_.format, {{path, std::move(text)}}};
  }

  absl::StatusOr<Schema> Fetch(const SchemaId& id) const {
    std::string path = plan_.stream->schema_file;
    if (path.empty()) return plan_.schemas->Fetch(id);
    return ReadFile(path.replace(path.find(kIdMark), kIdMark.size(), id.text));
  }

  Entry Compile(const SchemaId& id, const Schema& schema) const {
    Entry compiled = schema.format == plan_.format
                         ? Compiled::Compile(schema, plan_)
                         : absl::NotFoundError("it is not of the stream's `format`");
    if (compiled.ok()) return compiled;
    return absl::NotFoundError(
        fmt::format("schema {} cannot be used: {}", id.text, ToStd(compiled.status().message())));
  }

  ReaderPlan plan_;
  std::unique_ptr<Compiled> only_;
  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace hindsight
