#include "daemon/registry/schema_registry.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "daemon/host/clocks.h"
#include "daemon/host/small_file.h"
#include "daemon/registry/registry_client.h"
#include "lib/base/text.h"
#include "lib/decode/json_document.h"

namespace hindsight {
namespace {

// One schema with all that it refers to.
class SchemaDownload {
 public:
  explicit SchemaDownload(RegistryClient& client) : client_(client) {}

  absl::StatusOr<Schema> Run(const SchemaId& id) && {
    const absl::Status status =
        Add("(root)", fmt::format("/schemas/{}/{}", id.is_guid ? "guids" : "ids", id.text));
    if (status.ok()) return std::move(schema_);
    if (!absl::IsNotFound(status)) return status;
    return absl::NotFoundError(fmt::format("schema {}: {}", id.text, ToStd(status.message())));
  }

 private:
  static constexpr size_t kMostParts = 256;

  absl::Status Add(const std::string& name, const std::string& path) {
    if (!names_.insert(name).second) return absl::OkStatus();
    if (names_.size() > kMostParts) return absl::NotFoundError("it has too many references");
    ASSIGN_OR_RETURN(const RegistryClient::Answer answer, client_.Get(path));
    JsonDocument document;
    const bool is_json = document.Parse(answer.body).ok();
    if (answer.status == 404) return ExplainAbsence(is_json ? &document : nullptr);
    if (!is_json || StringOr(document.root()["schema"]).empty()) return NoRegistry();

    const Json json = document.root();
    if (simdjson::dom::array references; Holds(json["references"], references)) {
      for (const Json reference : references) RETURN_IF_ERROR(AddReference(reference));
    }
    const std::string_view type = StringOr(json["schemaType"]);
    schema_.format = type == "PROTOBUF" ? Format::kProtobuf
                     : type == "JSON"   ? Format::kJson
                                        : Format::kAvro;
    schema_.parts.push_back({name, std::string(StringOr(json["schema"]))});
    return absl::OkStatus();
  }

  absl::Status AddReference(Json reference) {
    int64_t version = -1;
    const std::string subject(StringOr(reference["subject"]));
    // Old records may need a version that has since been deleted.
    return Add(
        std::string(StringOr(reference["name"])),
        fmt::format("/subjects/{}/versions/{}?deleted=true", RegistryClient::EncodeSegment(subject),
                    Holds(reference["version"], version) && version >= 0 ? std::to_string(version)
                                                                         : "latest"));
  }

  // A wrong address gives 404 too, and must pause reading rather than reject every record.
  absl::Status ExplainAbsence(const JsonDocument* answer) {
    int64_t code = 0;
    if (answer == nullptr || !Holds(answer->root()["error_code"], code) || code / 100 != 404) {
      ASSIGN_OR_RETURN(const RegistryClient::Answer probe, client_.Get("/schemas/types"));
      if (probe.status != 200) return NoRegistry();
    }
    return absl::NotFoundError(names_.size() > 1 ? "the registry lacks a schema that it refers to"
                                                 : "the registry does not have it");
  }

  absl::Status NoRegistry() const {
    return client_.Unavailable(
        "it does not answer as a registry does; check `schema_registry.url`");
  }

  RegistryClient& client_;
  Schema schema_;
  std::set<std::string> names_;
};

class RegistrySource : public SchemaSource {
 public:
  explicit RegistrySource(std::unique_ptr<RegistryClient> client) : client_(std::move(client)) {}

  bool has_registry() const override { return client_ != nullptr; }

  absl::StatusOr<Schema> Fetch(const SchemaId& id) override {
    if (client_ == nullptr) return absl::NotFoundError("no `schema_registry` is set");
    const std::lock_guard lock(mutex_);
    const auto known = answers_.find(id.text);
    if (known != answers_.end() &&
        (known->second.schema.ok() || Since(known->second.time) < kFailureLasts)) {
      return known->second.schema;
    }
    if (answers_.size() >= kMostAnswers) answers_.clear();
    absl::StatusOr<Schema> schema = SchemaDownload(*client_).Run(id);
    answers_[id.text] = {schema, TickNow()};
    return schema;
  }

  absl::StatusOr<std::string> ReadFile(const std::string& path) override {
    absl::StatusOr<std::string> text = ReadSmallFile(path, kLargestSchema);
    if (!text.ok()) return absl::NotFoundError(text.status().message());
    if (text->size() > kLargestSchema) {
      return absl::NotFoundError(
          fmt::format("{} is larger than {} MiB", path, kLargestSchema >> 20));
    }
    return text;
  }

 private:
  // A schema never changes, but a failure is remembered only to spare the registry.
  static constexpr Duration kFailureLasts = kSecond;
  static constexpr size_t kMostAnswers = 256;

  struct Remembered {
    absl::StatusOr<Schema> schema;
    Tick time;
  };

  std::mutex mutex_;  // Guards all that follows.
  std::unique_ptr<RegistryClient> client_;
  std::map<std::string, Remembered> answers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SchemaSource>> MakeSchemaSource(const RegistrySettings& settings) {
  std::unique_ptr<RegistryClient> client;
  if (!settings.url.empty()) {
    ASSIGN_OR_RETURN(client, RegistryClient::Open(settings));
  }
  return std::make_unique<RegistrySource>(std::move(client));
}

}  // namespace hindsight
