#include "daemon/files/read_event_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "daemon/files/progress_bar.h"
#include "daemon/files/read_ahead.h"

namespace hindsight {
namespace {

// What a file gave of one kind of event.
struct FileYield {
  size_t events = 0;
  std::string first_reject;
};

absl::Status JudgeYield(const EventFile& file, const std::array<FileYield, 2>& yields,
                        std::vector<std::string>& warnings) {
  for (const EventKind kind : {EventKind::kPrediction, EventKind::kLabel}) {
    const bool wanted = std::ranges::any_of(file.streams, [&](StreamChoice stream) {
      return stream.label_source.has_value() == (kind == EventKind::kLabel);
    });
    const FileYield& yield = yields[static_cast<size_t>(kind)];
    if (!wanted || yield.events > 0) continue;
    const std::string_view noun = kind == EventKind::kLabel ? "label" : "prediction";
    if (!yield.first_reject.empty()) {
      return absl::FailedPreconditionError(
          fmt::format("no row of {} can be read as a {}; the first reject is {}",
                      InputName(file.path), noun, yield.first_reject));
    }
    std::string problem = fmt::format("{} holds no {}", InputName(file.path), noun);
    if (kind == EventKind::kPrediction) return absl::FailedPreconditionError(problem);
    // An export that failed must not pass for a time without a chargeback.
    if (yields[static_cast<size_t>(EventKind::kPrediction)].events == 0)
      return absl::FailedPreconditionError(problem + "; if there are none, leave the file out");
    warnings.push_back(std::move(problem));
  }
  return absl::OkStatus();
}

void NoteYield(const EventBatch& batch, std::array<FileYield, 2>& yields) {
  auto& [predictions, labels] = yields;
  predictions.events += batch.predictions.size();
  labels.events += batch.labels.size();
  for (const Reject& reject : batch.rejects) {
    std::string& first = yields[static_cast<size_t>(reject.kind)].first_reject;
    if (first.empty()) first = DescribeReject(reject);
  }
}

// Also finds a mistyped name now, and not after the files before it are read.
absl::StatusOr<int64_t> TotalFileBytes(const std::vector<EventFile>& files) {
  int64_t total = 0;
  bool known = true;
  for (const EventFile& file : files) {
    std::error_code error;
    const bool regular =
        file.path != kStandardInput && std::filesystem::is_regular_file(file.path, error);
    if (regular) total += static_cast<int64_t>(std::filesystem::file_size(file.path, error));
    if (error)
      return absl::NotFoundError(fmt::format("cannot read {}: {}", file.path, error.message()));
    known = known && regular;
  }
  return known ? total : 0;
}

absl::Status ConsumeAll(ReadAhead& pieces, int64_t total_bytes, const BatchConsumer& consume,
                        std::vector<std::string>& warnings) {
  ProgressBar bar(total_bytes);
  int64_t events = 0;
  std::array<FileYield, 2> yields;
  while (const ReadAhead::Piece* piece = pieces.Next()) {
    RETURN_IF_ERROR(piece->status);
    if (piece->ends_file) {
      warnings.insert(warnings.end(), piece->warnings.begin(), piece->warnings.end());
      RETURN_IF_ERROR(JudgeYield(*piece->file, std::exchange(yields, {}), warnings));
      continue;
    }
    NoteYield(piece->batch, yields);
    RETURN_IF_ERROR(consume(piece->batch));
    events += static_cast<int64_t>(piece->batch.size());
    bar.Show(piece->bytes_read, events);
  }
  return absl::OkStatus();
}

}  // namespace

std::string DescribeReject(const Reject& reject) {
  const Origin& at = reject.origin;
  const std::string place = at.partition < 0 ? fmt::format("{}:{}", at.name, at.position)
                                             : fmt::format("{} partition {} offset {}", at.name,
                                                           at.partition, at.position);
  return fmt::format("{}: {}: {}", place, Name(reject.reason), reject.detail);
}

absl::Status ReadEventFiles(const MonitorSettings& monitor, const std::vector<EventFile>& files,
                            const BatchConsumer& consume) {
  ASSIGN_OR_RETURN(const int64_t total_bytes, TotalFileBytes(files));
  ReadAhead pieces(monitor, files);
  std::vector<std::string> warnings;
  absl::Status status = ConsumeAll(pieces, total_bytes, consume, warnings);
  for (const std::string& warning : warnings)
    fmt::print(stderr, "hindsight: warning: {}\n", warning);
  return status;
}

}  // namespace hindsight
