// A record's bytes to rows of values. There is a reader for each format, and an envelope is a
// reader around another.
#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string_view>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/decode/decoder.h"
#include "lib/decode/field_tree.h"
#include "lib/decode/value.h"

namespace hindsight {

using RowSink = absl::FunctionRef<void(Row&)>;

class Reader {
 public:
  virtual ~Reader() = default;

  // Gives `sink` each event of the record. The code of a failure is the reason for a reject:
  // ResourceExhausted is `too_large`, NotFound `unknown_schema` and any other `malformed`. But
  // Unavailable, which comes before any row, asks for the record again.
  virtual absl::Status Read(const Message& message, RowSink sink) = 0;

  virtual bool needs_headers() const { return false; }
};

// All that is pointed to outlives the reader.
struct ReaderPlan {
  FieldTree* tree;  // A reader may add paths of its own.
  const StreamSettings* stream;
  Format format;
  SchemaSource* schemas;
};

using MadeReader = absl::StatusOr<std::unique_ptr<Reader>>;

// The reader of the plan's format, whatever the stream's envelope.
MadeReader MakeFormatReader(const ReaderPlan& plan);

// Of a record's value alone.
MadeReader MakeValueReader(const ReaderPlan& plan);
#define DECLARE_READER(constant, word, make) MadeReader make(const ReaderPlan& plan);
HINDSIGHT_FORMATS(DECLARE_READER)
#undef DECLARE_READER

MadeReader MakeDebeziumReader(const ReaderPlan& plan);
MadeReader MakeCloudEventsReader(const ReaderPlan& plan);
MadeReader MakeKserveReader(const ReaderPlan& plan, const MonitorSettings& monitor);

// Adds the paths that lie outside a record's value, such as `$key`, if the tree has any.
MadeReader WithRecordFields(const ReaderPlan& plan, std::unique_ptr<Reader> inner);

// The last header of this name, as Kafka's own clients choose it.
std::optional<std::string_view> FindHeader(const Message& message, std::string_view name);

absl::Status NestedTooDeeply();
absl::Status TooManyEvents();

}  // namespace hindsight
