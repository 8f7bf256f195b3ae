#include "lib/engine/monitor_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/text.h"
#include "lib/engine/books_snapshot.h"
#include "lib/engine/configure.h"
#include "lib/window/flag_rule.h"

namespace hindsight {
namespace {

constexpr Duration kGraceOfRemovedMonitor = 7 * kDay;

std::string BooksName(uint32_t monitor) { return fmt::format("e/m/{}", monitor); }

void CountReject(StreamCounts& counts, RejectReason reason, const Origin& origin,
                 std::string_view detail) {
  if (++counts.rejected[reason] > kExamplesPerReason) {
    // The first of its reason stays; the second is the oldest of the latest few.
    const auto same = [&](const RejectExample& example) { return example.reason == reason; };
    const auto first = std::ranges::find_if(counts.examples, same);
    counts.examples.erase(std::find_if(first + 1, counts.examples.end(), same));
  }
  counts.examples.push_back(
      {reason, std::string(origin.name), origin.partition, origin.position, std::string(detail)});
}

void CountExcess(StreamCounts& counts, const Origin& origin, const Admission& admission,
                 const std::string& detail) {
  CountReject(counts, RejectReason::kTooManyForId, origin, detail);
  if (admission.excess != nullptr)
    admission.excess->push_back(
        {.reason = RejectReason::kTooManyForId, .origin = origin, .detail = detail});
}

void NoteTime(StreamCounts& counts, Time time) {
  counts.earliest = std::min(counts.earliest, time);
  counts.latest = std::max(counts.latest, time);
}

}  // namespace

absl::StatusOr<std::unique_ptr<MonitorState>> MonitorState::Load(uint32_t id,
                                                                 const SavedValues& saved) {
  auto state = std::make_unique<MonitorState>(id);
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, saved.Read(BooksName(id)));
  if (!bytes) return absl::DataLossError("the state has lost the ledger " + BooksName(id));
  RETURN_IF_ERROR(FromBytes(*bytes, state->books_));
  return state;
}

void MonitorState::Configure(std::shared_ptr<const MonitorSettings> settings, Time clock) {
  settings_ = std::move(settings);
  if (clock_ == kNever) clock_ = clock;
  hindsight::Configure(books_, *settings_, clock_);
  counter_.emplace(*settings_, books_);
  source_ids_.clear();
  const auto& sources = books_.ledger.sources;
  for (const LabelSource& source : settings_->labels.sources) {
    source_ids_.push_back(std::ranges::find(sources, source.name, &SourceLedger::name) -
                          sources.begin());
  }
  MoveLayout();
  Regroup();
}

void MonitorState::RecordTrimmedLabels(Time oldest) {
  books_.ledger.labels_trimmed_to = std::max(books_.ledger.labels_trimmed_to, oldest);
  hindsight::Configure(books_, *settings_, clock_);
}

void MonitorState::RecordImportedLabels(Span span) {
  const Time expired_before = books_.ledger.expired_before;
  std::vector<Loss> remaining;
  for (const Loss& loss : books_.ledger.losses) {
    if (loss.kind != EventKind::kLabel || span.from > loss.from || span.to < loss.to) {
      remaining.push_back(loss);
    } else if (std::max(loss.from - settings_->labels.horizon, books_.ledger.predictions.earliest) <
               expired_before) {
      remaining.push_back({loss.kind, "", 0, loss.from, std::min(loss.to, expired_before)});
    }
  }
  books_.ledger.losses = std::move(remaining);

  Time& trimmed_to = books_.ledger.labels_trimmed_to;
  if (span.from >= trimmed_to || span.to < trimmed_to) return;
  trimmed_to = span.from <= books_.ledger.predictions.earliest ? kNever : span.from;
  hindsight::Configure(books_, *settings_, clock_);
}

void MonitorState::Foresee(Time clock) {
  if (clock <= clock_) return;
  clock_ = clock;
  MoveLayout();
}

void MonitorState::MoveLayout() {
  stale_before_ = kForever;
  for (const Window& window : settings_->windows) {
    if (window.length)
      stale_before_ = std::min(stale_before_, PaneLayout::WindowStart(clock_, *window.length));
  }
  if (stale_before_ == kForever) stale_before_ = kNever;
  if (books_.layout.Advance(*settings_, clock_, books_.ledger.predictions.latest)) Regroup();
}

void MonitorState::Regroup() {
  counter_->Regroup(fine_since_);
  fine_since_ = books_.layout.fine_since();
}

void MonitorState::Expire(Time as_of) {
  Time& expired_before = books_.ledger.expired_before;
  // Rows read under a longer horizon are kept for as long as they were promised.
  Duration horizon = settings_->labels.horizon;
  for (size_t epoch = 0; epoch < books_.epochs.size(); ++epoch) {
    if (books_.epoch_newest[epoch] >= expired_before)
      horizon = std::max(horizon, books_.epochs[epoch].horizon);
  }
  expired_before = std::max(expired_before, as_of - horizon - settings_->labels.grace);
}

// All at once and no sooner, so that a monitor which was left out by mistake comes back whole.
void MonitorState::ExpireRemoved(Time as_of) {
  Ledger& ledger = books_.ledger;
  const Time newest = std::max(ledger.predictions.latest, ledger.labels.latest);
  const Duration horizon = std::ranges::max(books_.epochs, {}, &Epoch::horizon).horizon;
  if (newest == kNever || newest < ledger.expired_before ||
      as_of - newest <= horizon + kGraceOfRemovedMonitor) {
    return;
  }
  const bool had_rows =
      ledger.predictions.latest != kNever && ledger.predictions.latest >= ledger.expired_before;
  ledger.expired_before = newest + Duration(1);
  if (!had_rows) return;
  const Time labels_read_to = std::max(ledger.labels.latest, ledger.predictions.earliest);
  RecordLoss({EventKind::kLabel, "", 0, labels_read_to, ledger.predictions.latest});
}

absl::Status MonitorState::Apply(const EventBatch& batch, const Admission& admission,
                                 Store& store) {
  keys_.clear();
  for (const Prediction& prediction : batch.predictions) keys_.push_back(prediction.id);
  for (const Label& label : batch.labels) keys_.push_back(label.id);
  RETURN_IF_ERROR(store.Fetch(keys_));

  for (const Reject& reject : batch.rejects) {
    if (reject.time >= admission.before) continue;
    StreamCounts& counts =
        reject.kind == EventKind::kLabel ? books_.ledger.labels : books_.ledger.predictions;
    ++counts.read;
    CountReject(counts, reject.reason, reject.origin, reject.detail);
  }
  for (const Prediction& prediction : batch.predictions)
    RETURN_IF_ERROR(AddPrediction(batch, prediction, admission, store));
  for (const Label& label : batch.labels) RETURN_IF_ERROR(AddLabel(label, admission, store));
  return absl::OkStatus();
}

bool MonitorState::Admit(StreamCounts& counts, Time time, const Origin& origin,
                         const Admission& admission) const {
  if (time >= admission.before) return false;
  ++counts.read;
  if (time > admission.wall + Admission::kMostAhead) {
    CountReject(counts, RejectReason::kFutureTime, origin,
                fmt::format("its time, {}, is over an hour ahead of this machine's clock",
                            FormatTime(time)));
    return false;
  }
  const bool expired =
      time != kNever && time < books_.ledger.expired_before && !admission.accept_old;
  counts.expired += expired;
  return !expired;
}

absl::Status MonitorState::LoadRecord(const RowKey& key, const Admission& admission, Store& store) {
  record_.Clear();
  if (const std::string_view bytes = store.Get(key); !bytes.empty()) {
    RETURN_IF_ERROR(FromBytes(bytes, record_));
    // The store drops expired rows when it gets round to it; the counts must not depend on when.
    if (record_.stamp.newest < books_.ledger.expired_before && !admission.accept_old)
      record_.Clear();
  }
  Contribute(record_, books_.epochs, before_);
  return absl::OkStatus();
}

void MonitorState::SaveRecord(const RowKey& key, Time time, Store& store) {
  Contribute(record_, books_.epochs, after_);
  counter_->Recount(record_, before_, after_);
  record_.stamp = {id_, std::max(record_.stamp.newest, time)};
  writer_.Clear();
  writer_(record_);
  store.Put(key, writer_.bytes());
}

absl::Status MonitorState::AddPrediction(const EventBatch& batch, const Prediction& prediction,
                                         const Admission& admission, Store& store) {
  StreamCounts& counts = books_.ledger.predictions;
  if (prediction.time >= admission.before) {
    RETURN_IF_ERROR(LoadRecord(prediction.id, admission, store));
    record_.predicted_after_clock = true;
    SaveRecord(prediction.id, admission.before, store);
  }
  if (!Admit(counts, prediction.time, prediction.origin, admission)) return absl::OkStatus();

  RETURN_IF_ERROR(LoadRecord(prediction.id, admission, store));
  const std::string_view model =
      prediction.model.size > 0 ? batch.View(prediction.model) : kDefaultModel;
  const uint64_t model_hash = StableHash(model);
  if (std::ranges::count(record_.rows, static_cast<uint32_t>(model_hash), &KeptPrediction::model) >
      0) {
    ++counts.duplicate;
  } else if (record_.rows.size() >= kMostPredictionsOfId) {
    CountExcess(counts, prediction.origin, admission,
                fmt::format("an id may have {} models", kMostPredictionsOfId));
  } else {
    NoteTime(counts, prediction.time);
    AppendRow(batch, prediction, model, model_hash, admission);
    if (!settings_->features.empty())
      counter_->CountFeatures(record_.rows.back(), batch, prediction);
    SaveRecord(prediction.id, prediction.time, store);
  }
  return absl::OkStatus();
}

void MonitorState::AppendRow(const EventBatch& batch, const Prediction& prediction,
                             std::string_view model, uint64_t model_hash,
                             const Admission& admission) {
  const MonitorSettings& settings = *settings_;

  KeptPrediction& row = record_.rows.emplace_back();
  row.time = prediction.time;
  row.audit_rate = prediction.audit_rate;
  row.amount = prediction.amount;
  row.group = prediction.entity == 0 ? 0 : 1 + prediction.entity % kEntityGroups;
  row.epoch = books_.epochs.size() - 1;
  books_.epoch_newest.back() = std::max(books_.epoch_newest.back(), row.time);

  row.model = static_cast<uint32_t>(model_hash);
  row.says_acting = prediction.acting.value_or(false);
  row.champion = model == settings.champion;
  row.challenger = !row.champion && !settings.champion.empty();
  const Places::Claimed place =
      books_.models.Claim(model, model_hash, row.time, LimitOf(admission, settings.caps.models, 0));
  row.model_place = place.id;
  if (place.evicted) counter_->EvictModel(*place.evicted);
  if (place.earlier || place.evicted) counter_->NoteFirstDays();

  row.first_class = record_.class_scores.size();
  row.class_count = settings.classes.size();
  for (size_t i = 0; i < row.class_count; ++i)
    record_.class_scores.push_back(batch.class_scores[prediction.first_class_score + i]);
  if (settings.classes.empty()) {
    row.score = prediction.score;
    row.flagged = IsFlagged(settings, prediction);
    row.held = prediction.held.value_or(row.flagged);
    if (row.flagged) row.side = SideOf(batch.View(prediction.action), row.score);
  }
  ++books_.predictions_by_side[row.model_place][row.side];

  PlaceInSlices(batch, prediction, admission, row);
}

Places::Limit MonitorState::LimitOf(const Admission& admission, size_t cap, size_t field) const {
  return {cap, stale_before_, admission.granted.empty() ? nullptr : admission.granted[field]};
}

void MonitorState::PlaceInSlices(const EventBatch& batch, const Prediction& prediction,
                                 const Admission& admission, KeptPrediction& row) {
  row.first_slice = record_.slice_places.size();
  row.slice_count = settings_->slices.size();
  for (size_t i = 0; i < row.slice_count; ++i) {
    const uint32_t slice = books_.epochs.back().slices[i];
    const std::string_view value = batch.View(batch.slices[prediction.first_slice + i]);
    const Places::Claimed claimed =
        books_.slices[slice].values.Claim(value, StableHash(value), row.time,
                                          LimitOf(admission, settings_->caps.slice_values, 1 + i));
    if (claimed.evicted) counter_->EvictSliceValue(slice, *claimed.evicted);
    record_.slice_places.push_back(claimed.id);
  }
}

uint8_t MonitorState::SideOf(std::string_view action, double score) {
  if (action.empty()) {
    const std::vector<Action>& actions = settings_->actions;
    action = actions.empty() ? kFlaggedName : actions.front().name;
    for (const Action& stronger : actions) {
      if (ScoreScale(settings_->score).Reaches(score, stronger.cutoff)) action = stronger.name;
    }
  }
  std::vector<std::string>& sides = books_.ledger.sides;
  auto side = std::find(sides.begin() + 1, sides.end(), action);
  if (side == sides.end() || action == kOtherName) {
    // A flagged row cannot join the unflagged side by naming it.
    const std::string name =
        action == sides.front() ? std::string(kFlaggedName) : DisplayName(action);
    side = std::ranges::find(sides, name);
    if (side == sides.end()) {
      if (sides.size() < kSideCount)
        sides.push_back(sides.size() + 1 < kSideCount ? name : std::string(kOtherName));
      side = sides.end() - 1;
    }
  }
  return side - sides.begin();
}

absl::Status MonitorState::AddLabel(const Label& label, const Admission& admission, Store& store) {
  StreamCounts& counts = books_.ledger.labels;
  if (!Admit(counts, label.time, label.origin, admission)) return absl::OkStatus();
  const uint32_t source = source_ids_[label.source];
  if (label.time != kNever) {
    NoteTime(counts, label.time);
    Time& latest = books_.ledger.sources[source].latest;
    latest = std::max(latest, label.time);
  }
  if (label.verdict == Verdict::kUndecided) {
    ++counts.ignored;
    return absl::OkStatus();
  }

  RETURN_IF_ERROR(LoadRecord(label.id, admission, store));
  const auto same = std::ranges::find_if(record_.labels, [&](const KeptLabel& kept) {
    return kept.time == label.time && kept.verdict == label.verdict;
  });
  if (same != record_.labels.end()) {
    ++counts.duplicate;
    // Two sources may say the same; which one is credited must not depend on which was read first.
    if (source >= same->source) return absl::OkStatus();
    same->source = source;
  } else if (record_.labels.size() >= kMostLabelsOfId) {
    CountExcess(counts, label.origin, admission,
                fmt::format("an id may have {} distinct labels", kMostLabelsOfId));
    return absl::OkStatus();
  } else {
    record_.labels.push_back({label.time, label.audit_rate, label.verdict, source});
  }
  // A label with no time and no prediction yet is kept from when it was read.
  SaveRecord(label.id, label.time == kNever && record_.rows.empty() ? admission.wall : label.time,
             store);
  return absl::OkStatus();
}

std::shared_ptr<const MonitorSnapshot> MonitorState::TakeSnapshot(
    std::shared_ptr<const SavedValues> saved) {
  Regroup();
  books_.panes.Settle();
  return SnapshotOf(books_, settings_, clock_, std::move(saved));
}

absl::Status MonitorState::Save(const SavedValues& saved, std::vector<Change>& changes) {
  RETURN_IF_ERROR(books_.panes.Save(saved, changes));
  changes.push_back({BooksName(id_), ToBytes(books_)});
  return absl::OkStatus();
}

}  // namespace hindsight
