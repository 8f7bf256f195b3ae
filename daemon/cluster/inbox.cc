#include "daemon/cluster/inbox.h"

#include <algorithm>

#include "daemon/cluster/claims.h"
#include "daemon/cluster/event_pack.h"

namespace hindsight {

Inbox::Inbox(const Settings& settings, ControlLog& control, Keeper& keeper, ImportingStore& store,
             InboxState state)
    : settings_(settings),
      control_(control),
      keeper_(keeper),
      store_(store),
      state_(std::move(state)) {
  // A new config may have topics of which nothing is read yet.
  const uint64_t digest = Terms::DigestOf(settings);
  if (std::exchange(state_.digest, digest) != digest)
    state_.marks.assign(settings.kafka.shards, {});
  if (state_.import_salt) store_.Begin(*state_.import_salt, keeper_.engine().expiries());
}

absl::StatusOr<bool> Inbox::Take(std::string_view record) {
  Packet packet;
  RETURN_IF_ERROR(FromBytes(record, packet));
  const bool fits = packet.digest == state_.digest && packet.monitor < settings_.monitors.size() &&
                    packet.sender < state_.marks.size();
  if (packet.mark) {
    if (!fits || !packet.sender) return false;
    ClockMark& mark = state_.marks[*packet.sender];
    mark = {std::max(mark.read_to, packet.mark->read_to), packet.mark->drain};
    return false;
  }
  if (!fits) return ExplainMisfit();

  if (packet.import_begins) {
    state_.import_salt = packet.import_begins;
    store_.Begin(*packet.import_begins, keeper_.engine().expiries());
  }
  if (packet.loss) RETURN_IF_ERROR(keeper_.NoteLoss(packet.monitor, *packet.loss));
  if (packet.trimmed) RETURN_IF_ERROR(TakeTrimmed(packet.monitor, *packet.trimmed));
  if (!packet.events.empty()) RETURN_IF_ERROR(TakeEvents(packet));
  if (packet.import_ends) EndImport(*packet.import_ends);
  return true;
}

// Another instance may have heard of a new config before this one.
absl::Status Inbox::ExplainMisfit() {
  ASSIGN_OR_RETURN(const ControlLog::View charter, control_.Propose());
  RETURN_IF_ERROR(charter->terms.StillAre(state_.digest));
  return absl::DataLossError("a packet was made under another config than the cluster's");
}

absl::Status Inbox::TakeEvents(const Packet& packet) {
  const MonitorSettings& monitor = settings_.monitors[packet.monitor];
  RETURN_IF_ERROR(UnpackEvents(packet.events, monitor, batch_));
  const auto claims = [&](const Charter& now) {
    return ClaimsFor(now, monitor, batch_, packet.wall);
  };
  ASSIGN_OR_RETURN(const ControlLog::View charter, control_.Pursue(claims));
  const std::vector<const Places*> granted = GrantedPlaces(*charter, monitor);
  return keeper_.engine().Apply(
      packet.monitor, batch_,
      {.wall = packet.wall, .accept_old = !packet.sender, .granted = granted});
}

// Every shard tells of it ahead of its first events, and the first to do so is heard.
absl::Status Inbox::TakeTrimmed(size_t monitor, Trimmed trimmed) {
  const StreamKey key{settings_.monitors[monitor].name, trimmed.kind, "", trimmed.topic};
  trimmed.counted_elsewhere =
      std::exchange(state_.imported.try_emplace(key, kNever).first->second, kForever);
  return keeper_.NoteTrimmed(monitor, trimmed);
}

void Inbox::EndImport(const ImportEnd& end) {
  for (const auto& [monitor, span] : end.labelled)
    keeper_.engine().RecordImportedLabels(monitor, {span.first, span.second});
  for (const auto& [key, time] : end.latest) {
    Time& latest = state_.imported.try_emplace(key, time).first->second;
    latest = std::max(latest, time);
  }
  state_.import_salt.reset();
  store_.End();
}

Time Inbox::clock() const {
  return state_.import_salt ? kNever
                            : std::ranges::min(state_.marks, {}, &ClockMark::read_to).read_to;
}

bool Inbox::Drained(const Terms& terms) const {
  const auto stopped = [&](const ClockMark& mark) { return mark.drain == terms.serial; };
  return !state_.import_salt && std::ranges::all_of(state_.marks, stopped);
}

}  // namespace hindsight
