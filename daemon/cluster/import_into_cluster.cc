#include "daemon/cluster/import_into_cluster.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/admin/monitor_import.h"
#include "daemon/cluster/cluster_visit.h"
#include "daemon/cluster/outbox.h"
#include "daemon/cluster/overview.h"
#include "daemon/cluster/topics.h"
#include "daemon/files/load_settings.h"

namespace hindsight {
namespace {

constexpr Duration kLongestImport = 15 * kMinute;  // Kafka's default limit on a transaction.

absl::Status NotReadyError() {
  return absl::FailedPreconditionError(
      "the cluster is stopped or behind. Nothing was imported: start it, wait until it is ready, "
      "and try again");
}

// The checks must know of every earlier import, or its expired rows could be counted again.
absl::Status AwaitCounted(Mirror& mirror, std::span<const OffsetRange> sent) {
  spdlog::info("waiting for the shards to count the events on their way");
  for (size_t shard = 0; shard < sent.size(); ++shard) {
    const std::optional<ShardStatus>& status = mirror.status(shard);
    while (!status || status->counted_to < sent[shard].end) {
      if (!ClusterVisit::IsRunning(status)) return NotReadyError();
      RETURN_IF_ERROR(mirror.Read(kSecond));
    }
  }
  return absl::OkStatus();
}

// Shards must have read up to about the import's first packet, or they might count and expire days
// that the checks know nothing of. From that packet on, their clocks stand still.
absl::StatusOr<Snapshot> StateToImportInto(const ClusterVisit& visit, const Settings& settings,
                                           std::span<const OffsetRange> sent_before) {
  ASSIGN_OR_RETURN(const ControlLog::View charter, visit.control->Propose());
  RETURN_IF_ERROR(charter->terms.Admit(settings));
  if (charter->terms.phase != Terms::Phase::kRunning)
    return absl::FailedPreconditionError(
        "the cluster's config is being changed; import afterwards");
  const Time began = WallTime();
  RETURN_IF_ERROR(visit.mirror->ReadThrough());
  bool has_run = false;
  for (size_t shard = 0; shard < charter->terms.shards; ++shard)
    has_run |= visit.mirror->status(shard).has_value();
  if (has_run) {
    RETURN_IF_ERROR(AwaitCounted(*visit.mirror, sent_before));
    const Health health = SurveyShards(*visit.mirror, charter->terms, ClusterVisit::kPatience);
    if (began - health.clock > kLongestImport) return NotReadyError();
  }
  ASSIGN_OR_RETURN(Snapshot state, MergeMirror(*visit.mirror, *charter, has_run ? began : kNever,
                                               std::make_shared<PaneSumCache>(0)));
  // An adopted state has expired days too, and only running shards can tell what was imported.
  const auto expires = [](const auto& monitor) {
    return monitor->ledger().expired_before != kNever;
  };
  if (!has_run && std::ranges::any_of(state.monitors, expires)) return NotReadyError();
  return state;
}

void NoteEnd(const MonitorImport& import, const MonitorSettings& monitor, size_t place,
             ImportEnd& end) {
  end.labelled[place] = {import.labelled().from, import.labelled().to};
  end.latest[{monitor.name, EventKind::kPrediction, "", monitor.predictions.topic}] =
      import.latest_prediction();
  for (size_t source = 0; source < monitor.labels.sources.size(); ++source) {
    const StreamKey key{monitor.name, EventKind::kLabel, "", monitor.labels.sources[source].topic};
    Time& latest = end.latest.try_emplace(key, kNever).first->second;
    latest = std::max(latest, import.latest_label(source));
  }
}

absl::StatusOr<std::string> SendImport(const ReplayPlan& plan, const Settings& settings,
                                       const ClusterVisit& visit, LogWriter& writer) {
  ASSIGN_OR_RETURN(const std::vector<OffsetRange> sent_before, EventOffsets(settings.kafka));
  Outbox outbox(settings, writer, std::nullopt);
  RETURN_IF_ERROR(outbox.Broadcast({.import_begins = RandomId()}));
  RETURN_IF_ERROR(writer.Flush());
  ASSIGN_OR_RETURN(const Snapshot state, StateToImportInto(visit, settings, sent_before));
  std::string summary;
  ImportEnd end;
  for (const MonitorSettings& monitor : plan.settings.monitors) {
    ASSIGN_OR_RETURN(const size_t place, ChooseMonitor(settings, monitor.name));
    ASSIGN_OR_RETURN(MonitorImport import, MonitorImport::Begin(*state.monitors[place]));
    RETURN_IF_ERROR(import.Read(
        plan, monitor, [&](const EventBatch& batch) { return outbox.Apply(place, batch); }));
    NoteEnd(import, monitor, place, end);
    summary += import.SummaryOfFiles();
  }
  RETURN_IF_ERROR(outbox.Broadcast({.import_ends = std::move(end)}));
  RETURN_IF_ERROR(writer.Commit());
  return summary;
}

}  // namespace

absl::StatusOr<std::string> ImportIntoCluster(const std::string& config_file,
                                              const ReplayPlan& plan) {
  // The plan has only the monitors that read the files.
  ASSIGN_OR_RETURN(Settings loaded, LoadSettings(config_file));
  const auto settings = std::make_shared<const Settings>(std::move(loaded));
  ASSIGN_OR_RETURN(const ClusterVisit visit, ClusterVisit::Begin(settings, /*may_found=*/true));
  RETURN_IF_ERROR(visit.control->charter()->terms.Admit(*settings));
  const ClusterNames names(settings->kafka);
  ASSIGN_OR_RETURN(LogWriter writer,
                   LogWriter::Open(settings->kafka, {.transactional_id = names.import_writer,
                                                     .topics = {names.events},
                                                     .longest_transaction = kLongestImport}));
  absl::StatusOr<std::string> summary = SendImport(plan, *settings, visit, writer);
  writer.Abort();
  return summary;
}

}  // namespace hindsight
