#include "daemon/setup/evidence.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "daemon/files/read_event_files.h"
#include "daemon/setup/yaml_text.h"
#include "lib/engine/engine.h"
#include "lib/window/flag_rule.h"

namespace hindsight {
namespace {

constexpr size_t kMostLabelsJoined = 300'000;
constexpr size_t kMostPredictionsSearched = 10'000'000;
constexpr size_t kExamplesShown = 3;

// Each way of comparing ids is looser than the one before.
constexpr auto kIdDifferences = std::to_array<std::string_view>(
    {"", "in case", "by a prefix", "in spaces, punctuation, leading zeros or a trailing .0"});
using IdForms = std::array<std::string, kIdDifferences.size()>;

IdForms FormsOfId(const std::string& id, std::string_view prefix) {
  IdForms forms = {id, absl::AsciiStrToLower(id)};
  forms[2] = forms[1].substr(id.starts_with(prefix) ? prefix.size() : 0);
  std::string& bare = forms[3] = forms[2];
  if (bare.ends_with(".0")) bare.resize(bare.size() - 2);
  std::erase_if(bare,
                [](unsigned char c) { return absl::ascii_ispunct(c) || absl::ascii_isspace(c); });
  bare.erase(0, bare.find_first_not_of('0'));
  return forms;
}

// Digits that the ids merely happen to share are no part of it.
std::string PrefixOfIds(std::span<const std::string> ids) {
  if (ids.size() < 2) return "";
  std::string prefix = ids.front();
  for (const std::string& id : ids)
    prefix.erase(std::ranges::mismatch(prefix, id).in1, prefix.end());
  return prefix.substr(0, prefix.find_last_not_of("0123456789") + 1);
}

std::string ShowPrediction(const MonitorSettings& monitor, const EventBatch& batch,
                           const Prediction& p, const std::string& id) {
  std::string text =
      fmt::format("id {}  time {}  model {}", YamlText(id),
                  p.time == kTimeOfUntimedRows ? "none" : FormatTime(p.time),
                  p.model.size == 0 ? std::string(kDefaultModel) : YamlText(batch.View(p.model)));
  if (monitor.classes.empty()) {
    text += fmt::format("  score {}  {}", p.score, IsFlagged(monitor, p) ? "flagged" : "unflagged");
  } else {
    text += fmt::format(
        "  scores {}",
        std::span(batch.class_scores).subspan(p.first_class_score, monitor.classes.size()));
  }
  if (!monitor.predictions.amount.empty()) text += fmt::format("  amount {}", p.amount);
  for (size_t i = 0; i < monitor.slices.size(); ++i) {
    text += fmt::format("  {} {}", monitor.slices[i],
                        YamlText(batch.View(batch.slices[p.first_slice + i])));
  }
  return text;
}

std::string ShowLabel(const MonitorSettings& monitor, const Label& label, const std::string& id) {
  constexpr auto kVerdicts = std::to_array<std::string_view>(
      {"negative", "excluded", "positive", "retracted", "undecided"});
  const auto verdict = static_cast<size_t>(label.verdict);
  return fmt::format("id {}  time {}  source {}  {}", YamlText(id),
                     label.time == kNever ? "none" : FormatTime(label.time),
                     monitor.labels.sources[label.source].name,
                     verdict < kVerdicts.size() ? kVerdicts[verdict]
                                                : monitor.classes[verdict - kVerdicts.size()]);
}

void NoteRejects(const EventBatch& batch, StreamEvidence& stream) {
  for (const Reject& reject : batch.rejects) {
    RejectTally& tally = stream.rejects[reject.reason];
    if (tally.count++ == 0) tally.first = DescribeReject(reject);
  }
}

void NoteEvent(Time time, const std::string& id, StreamEvidence& stream) {
  if (stream.events++ == 0) stream.first_id = id;
  if (time == kNever) return;
  stream.earliest = std::min(stream.earliest, time);
  stream.latest = std::max(stream.latest, time);
}

// Holds the labels, and lets the predictions stream past them.
class EvidenceGatherer {
 public:
  EvidenceGatherer(const MonitorSettings& monitor, Evidence& evidence)
      : monitor_(monitor), evidence_(evidence) {}

  bool AddLabels(const EventBatch& batch, std::span<const std::string> ids) {
    StreamEvidence& stream = evidence_.labels;
    NoteRejects(batch, stream);
    for (size_t i = 0; i < batch.labels.size(); ++i) {
      const Label& label = batch.labels[i];
      NoteEvent(label.time, ids[i], stream);
      if (stream.examples.size() < kExamplesShown)
        stream.examples.push_back(ShowLabel(monitor_, label, ids[i]));
      ++evidence_.verdicts[label.verdict];
      labels_.push_back(label);
      label_ids_.push_back(ids[i]);
    }
    return labels_.size() < kMostLabelsJoined;
  }

  void IndexLabels() {
    const std::string prefix = PrefixOfIds(label_ids_);
    for (size_t i = 0; i < labels_.size(); ++i) {
      IdForms forms = FormsOfId(label_ids_[i], prefix);
      for (size_t form = 0; form < forms.size(); ++form)
        waiting_[form][std::move(forms[form])].push_back(i);
    }
    found_.resize(labels_.size(), {kIdDifferences.size(), ""});
  }

  bool AddPredictions(const EventBatch& batch, std::span<const std::string> ids) {
    StreamEvidence& stream = evidence_.predictions;
    NoteRejects(batch, stream);
    if (stream.events == 0) prediction_prefix_ = PrefixOfIds(ids);
    for (size_t i = 0; i < batch.predictions.size(); ++i) {
      const Prediction& prediction = batch.predictions[i];
      NoteEvent(prediction.time, ids[i], stream);
      if (stream.examples.size() < kExamplesShown)
        stream.examples.push_back(ShowPrediction(monitor_, batch, prediction, ids[i]));
      evidence_.flagged += IsFlagged(monitor_, prediction) ? 1 : 0;
      Meet(prediction, ids[i]);
    }
    return stream.events < kMostPredictionsSearched;
  }

  void CountNearMisses() {
    for (size_t form = 1; form < kIdDifferences.size(); ++form) {
      const auto count = static_cast<size_t>(std::ranges::count(found_, form, &Found::form));
      if (count <= evidence_.near_misses.count) continue;
      const auto example = std::ranges::find(found_, form, &Found::form);
      evidence_.near_misses = {std::string(kIdDifferences[form]), count,
                               label_ids_[example - found_.begin()], example->prediction_id};
    }
  }

 private:
  struct Found {
    size_t form;  // The strictest under which the label has met a prediction.
    std::string prediction_id;
  };

  void Meet(const Prediction& prediction, const std::string& id) {
    const IdForms forms = FormsOfId(id, prediction_prefix_);
    for (size_t form = 0; form < forms.size(); ++form) {
      const auto met = waiting_[form].extract(forms[form]);
      if (met.empty()) continue;
      for (const size_t i : met.mapped()) {
        if (form < found_[i].form) found_[i] = {form, form == 0 ? "" : id};
        if (form > 0) continue;
        JoinedLabel joined{labels_[i].verdict, std::nullopt, prediction.score,
                           IsFlagged(monitor_, prediction)};
        if (labels_[i].time != kNever) joined.delay = labels_[i].time - prediction.time;
        evidence_.joined.push_back(joined);
      }
    }
  }

  const MonitorSettings& monitor_;
  Evidence& evidence_;
  std::vector<Label> labels_;
  std::vector<std::string> label_ids_;
  std::vector<Found> found_;
  std::array<absl::flat_hash_map<std::string, std::vector<size_t>>, kIdDifferences.size()> waiting_;
  std::string prediction_prefix_;
};

}  // namespace

std::vector<Duration> Evidence::SortedDelays() const {
  std::vector<Duration> delays;
  for (const JoinedLabel& label : joined) {
    if (label.delay) delays.push_back(*label.delay);
  }
  std::ranges::sort(delays);
  return delays;
}

absl::StatusOr<Evidence> GatherEvidence(const MonitorSettings& monitor, EventSupply& supply) {
  Evidence evidence;
  EvidenceGatherer gatherer(monitor, evidence);
  ASSIGN_OR_RETURN(evidence.labels.whole,
                   supply.Visit(monitor, EventKind::kLabel,
                                std::bind_front(&EvidenceGatherer::AddLabels, &gatherer)));
  gatherer.IndexLabels();
  ASSIGN_OR_RETURN(evidence.predictions.whole,
                   supply.Visit(monitor, EventKind::kPrediction,
                                std::bind_front(&EvidenceGatherer::AddPredictions, &gatherer)));
  gatherer.CountNearMisses();
  return evidence;
}

std::string RoughDuration(Duration span) {
  const Duration size = std::chrono::abs(span);
  const auto [unit, name] = size >= kDay      ? std::pair{kDay, 'd'}
                            : size >= kHour   ? std::pair{kHour, 'h'}
                            : size >= kMinute ? std::pair{kMinute, 'm'}
                                              : std::pair{kSecond, 's'};
  return fmt::format("{:.{}f}{}", ToSeconds(span) / ToSeconds(unit), size < 10 * unit ? 1 : 0,
                     name);
}

}  // namespace hindsight
