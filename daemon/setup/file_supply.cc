#include <algorithm>

#include "daemon/files/event_reader.h"
#include "daemon/files/json_records.h"
#include "daemon/files/plan_event_files.h"
#include "daemon/setup/supply.h"
#include "lib/decode/sample.h"

namespace hindsight {
namespace {

absl::Status ProfileDocuments(RecordReader& records, const StreamSettings& stream,
                              StreamProfile& profile) {
  for (FileRecord record; !profile.full();) {
    ASSIGN_OR_RETURN(const bool more, records.Next(record));
    if (!more) break;
    profile.AddEvent();
    const auto fields = ListFields({.value = record.text}, stream, Format::kJson, nullptr);
    if (!fields.ok()) continue;
    for (const SampleField& field : *fields) profile.AddValue(field.path, field.text);
  }
  return absl::OkStatus();
}

absl::Status ProfileTable(TextFile& text, const StreamSettings& stream, StreamProfile& profile) {
  const TableHead head = FindTableHead(text.text(), stream, nullptr);
  const std::unique_ptr<RecordReader> rows = OpenCsvRecords(text, head);
  for (FileRecord row; !profile.full();) {
    ASSIGN_OR_RETURN(const bool more, rows->Next(row));
    if (!more) break;
    if (std::ranges::all_of(row.cells, &std::string_view::empty) ||
        std::ranges::equal(row.cells, head.header))
      continue;
    profile.AddEvent();
    for (size_t i = 0; i < std::min(row.cells.size(), head.header.size()); ++i) {
      profile.AddValue(head.header[i], row.cells[i]);
    }
  }
  return absl::OkStatus();
}

class FileSupply final : public EventSupply {
 public:
  FileSupply(std::vector<std::string> predictions, std::vector<std::string> labels)
      : predictions_(std::move(predictions)), labels_(std::move(labels)) {}

  absl::StatusOr<StreamProfile> Profile(const MonitorSettings& monitor,
                                        StreamChoice choice) override {
    const StreamSettings& stream = SettingsOf(monitor, choice);
    StreamProfile profile(stream);
    ASSIGN_OR_RETURN(const auto files, PlanEventFiles(monitor, predictions_, labels_));
    for (const EventFile& file : files) {
      if (std::ranges::count(file.streams, choice.label_source, &StreamChoice::label_source) == 0)
        continue;
      ASSIGN_OR_RETURN(const auto text, TextFile::Open(file.path, stream.encoding));
      ASSIGN_OR_RETURN(const auto json, OpenJsonRecords(*text));
      RETURN_IF_ERROR(json ? ProfileDocuments(*json, stream, profile)
                           : ProfileTable(*text, stream, profile));
    }
    return profile;
  }

  absl::StatusOr<bool> Visit(const MonitorSettings& monitor, EventKind kind,
                             const Visitor& visit) override {
    ASSIGN_OR_RETURN(const auto files, kind == EventKind::kLabel
                                           ? PlanEventFiles(monitor, {}, labels_)
                                           : PlanEventFiles(monitor, predictions_, {}));
    EventBatch batch;
    std::vector<std::string> ids;
    for (const EventFile& file : files) {
      ASSIGN_OR_RETURN(const auto reader, EventReader::Open(monitor, file));
      reader->RecordIds(&ids);
      while (true) {
        ids.clear();
        ASSIGN_OR_RETURN(const bool more, reader->Read(batch));
        if (!more) break;
        if (!visit(batch, ids)) return false;
      }
    }
    return true;
  }

 private:
  std::vector<std::string> predictions_;
  std::vector<std::string> labels_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EventSupply>> SupplyFromFiles(std::vector<std::string>& predictions,
                                                             std::vector<std::string>& labels) {
  std::map<std::string, std::string> stand_ins;
  bool input_taken = false;
  for (std::vector<std::string>* paths : {&predictions, &labels}) {
    for (std::string& path : *paths) {
      if (!stand_ins.contains(path)) {
        ASSIGN_OR_RETURN(stand_ins[path], MakeRereadable(path));
        if (stand_ins[path] == kStandardInput && std::exchange(input_taken, true)) {
          return absl::InvalidArgumentError(
              "this command can read only one of its inputs from a pipe");
        }
      }
      path = stand_ins[path];
    }
  }
  return std::make_unique<FileSupply>(predictions, labels);
}

}  // namespace hindsight
