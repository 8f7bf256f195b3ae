// Bytes to events, for one stream of one monitor. Bad input becomes a Reject in the batch.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/event/event.h"

namespace hindsight {

struct Header {
  std::string_view name;
  std::string_view value;
};

// A Kafka record, or one JSON document of a file.
struct Message {
  std::string_view value;
  std::string_view key;
  Time timestamp = kNever;  // Stands in for an event's missing time.
  std::span<const Header> headers;
  Origin origin;
};

// A monitor's predictions, or the label source at this place in its settings.
struct StreamChoice {
  std::optional<size_t> label_source;
};

const StreamSettings& SettingsOf(const MonitorSettings& monitor, StreamChoice stream);

class SchemaSource;

// Not thread-safe: make one per thread.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Fails only with Unavailable, when a schema cannot be fetched now. The batch is then unchanged,
  // and the caller offers the same message again later.
  virtual absl::Status Decode(const Message& message, EventBatch& batch) = 0;

  // Whether the record has bytes that are not UTF-8 in a field whose text is compared with other
  // text: any mapped one but a slice, whose values need only stay distinct.
  virtual bool ComparesForeignText(const Message& message) = 0;

  // Whether Message::headers is read at all; collecting them has a cost.
  virtual bool needs_headers() const = 0;

  // From now on, appends to `ids` the id of each prediction or label that joins a batch, as text.
  virtual void RecordIds(std::vector<std::string>* ids) = 0;
};

// `monitor` and `schemas` (null where no stream needs one) outlive the decoder.
absl::StatusOr<std::unique_ptr<Decoder>> MakeDecoder(const MonitorSettings& monitor,
                                                     StreamChoice stream, Format format,
                                                     SchemaSource* schemas);

}  // namespace hindsight
