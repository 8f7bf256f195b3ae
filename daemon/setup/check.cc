#include "daemon/setup/check.h"

#include <fmt/format.h>

#include "daemon/files/event_file.h"
#include "daemon/host/clocks.h"
#include "daemon/setup/mistakes.h"

namespace hindsight {
namespace {

void ShowStreamEvidence(std::string_view title, const StreamEvidence& stream, std::ostream& out) {
  out << fmt::format("\n{}: {} decoded{}", title, stream.events, stream.whole ? "" : " (a sample)");
  if (stream.latest != kNever && stream.latest != kTimeOfUntimedRows) {
    out << fmt::format(", from {} to {}", FormatTime(stream.earliest), FormatTime(stream.latest));
  }
  out << '\n';
  for (const std::string& example : stream.examples) out << "  " << example << '\n';
  for (const auto& [reason, tally] : stream.rejects)
    out << fmt::format("  {} rejected, first at {}\n", tally.count, tally.first);
}

void ShowJoin(const Evidence& evidence, std::ostream& out) {
  if (evidence.labels.events == 0) return;
  out << fmt::format(
      "\nLabels that find a prediction: {} of {} ({:.1f}%){}\n", evidence.joined.size(),
      evidence.labels.events, 100.0 * evidence.joined.size() / evidence.labels.events,
      evidence.predictions.whole ? "" : ", and more among the predictions not sampled");
  const std::vector<Duration> delays = evidence.SortedDelays();
  if (delays.empty()) return;
  out << fmt::format("Their delay: median {}, 90th percentile {}, longest {}\n",
                     RoughDuration(delays[delays.size() / 2]),
                     RoughDuration(delays[delays.size() * 9 / 10]), RoughDuration(delays.back()));
}

absl::Status CheckEvents(const MonitorSettings& monitor, EventSupply& supply,
                         std::vector<Mistake>& mistakes, std::ostream& out) {
  ASSIGN_OR_RETURN(const Evidence evidence, GatherEvidence(monitor, supply));
  ShowStreamEvidence("Predictions", evidence.predictions, out);
  ShowStreamEvidence("Labels", evidence.labels, out);
  ShowJoin(evidence, out);
  FindEventMistakes(monitor, evidence, WallTime(), mistakes);
  for (const auto& [noun, stream] :
       {std::pair{"prediction", &evidence.predictions}, {"label", &evidence.labels}}) {
    if (stream->events > 0 || stream->rejects.empty()) continue;
    return absl::FailedPreconditionError(
        fmt::format("monitor {} rejects every {}", monitor.name, noun));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMonitor(const MonitorSettings& monitor, EventSupply& supply, std::ostream& out) {
  out << "\nMonitor " << monitor.name << "\n" << std::flush;
  std::vector<StreamChoice> streams = {{}};
  for (size_t source = 0; source < monitor.labels.sources.size(); ++source) {
    if (monitor.labels.sources[source].reads) streams.push_back({source});
  }
  std::vector<Mistake> mistakes;
  for (const StreamChoice stream : streams) {
    ASSIGN_OR_RETURN(const StreamProfile profile, supply.Profile(monitor, stream));
    FindFieldMistakes(monitor, stream, profile, mistakes);
  }
  absl::Status status = CheckEvents(monitor, supply, mistakes, out);
  if (!mistakes.empty()) out << "\nLikely mistakes:\n";
  for (const auto& [problem, fix] : mistakes)
    out << fmt::format("  - {}\n    Fix: {}\n", problem, fix);
  if (mistakes.empty() && status.ok()) out << "\nNothing else looks wrong.\n";
  return status;
}

}  // namespace hindsight
