#include "lib/engine/merged_snapshot.h"

#include <algorithm>
#include <map>

#include "lib/base/text.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// Panes are summed across shards this much time at once, which bounds a reader's memory.
constexpr Duration kMergeStretch = 16 * kDay;

void AddCounts(StreamCounts& sum, const StreamCounts& part) {
  sum.read += part.read;
  sum.duplicate += part.duplicate;
  sum.expired += part.expired;
  sum.ignored += part.ignored;
  sum.late += part.late;
  sum.unmatched += part.unmatched;
  for (const auto& [reason, count] : part.rejected) sum.rejected[reason] += count;
  for (const RejectExample& example : part.examples) {
    if (std::ranges::count(sum.examples, example.reason, &RejectExample::reason) <
        kExamplesPerReason)
      sum.examples.push_back(example);
  }
  sum.earliest = std::min(sum.earliest, part.earliest);
  sum.latest = std::max(sum.latest, part.latest);
}

// All but the sides and what is counted by them. Every shard is told of every loss and change.
void AddLedger(Ledger& sum, const Ledger& part) {
  AddCounts(sum.predictions, part.predictions);
  AddCounts(sum.labels, part.labels);
  sum.sources.resize(std::max(sum.sources.size(), part.sources.size()));
  for (size_t id = 0; id < part.sources.size(); ++id) {
    sum.sources[id] = {part.sources[id].name,
                       std::max(sum.sources[id].latest, part.sources[id].latest)};
  }
  if (part.losses.size() > sum.losses.size()) sum.losses = part.losses;
  for (const ConfigChange& change : part.changes) {
    const auto known = std::ranges::find(sum.changes, change.key, &ConfigChange::key);
    if (known == sum.changes.end()) {
      sum.changes.push_back(change);
    } else {
      known->complete_from = std::max(known->complete_from, change.complete_from);
    }
  }
  sum.labels_trimmed_to = std::max(sum.labels_trimmed_to, part.labels_trimmed_to);
  sum.expired_before = std::max(sum.expired_before, part.expired_before);
}

class MergedSnapshot : public MonitorSnapshot {
 public:
  MergedSnapshot(std::vector<std::shared_ptr<const MonitorSnapshot>> snapshots,
                 const PlacedNames& placed) {
    for (auto& snapshot : snapshots) {
      AddLedger(ledger_, snapshot->ledger());
      NoteNames(shards_.emplace_back(Shard{std::move(snapshot)}), placed);
    }
    NumberSides();
  }

  const MonitorSettings& settings() const override { return shards_.front().snapshot->settings(); }
  const Ledger& ledger() const override { return ledger_; }
  Time as_of() const override { return shards_.front().snapshot->as_of(); }

  std::vector<ModelSeen> models() const override {
    std::vector<ModelSeen> seen;
    seen.reserve(models_.size());
    for (const auto& [name, model] : models_) seen.push_back(model);
    return seen;
  }
  std::vector<SliceValue> slice_values() const override { return {values_.begin(), values_.end()}; }
  std::vector<std::pair<std::string, std::string>> pairs() const override {
    return {pairs_.begin(), pairs_.end()};
  }

  absl::Status Visit(const Selection& selection, Span span, const Visitor& visit) const override {
    if (selection.model != kActingName || selection.part != Selection::Part::kScores)
      return VisitSums(selection, span, visit);
    // Shadow rows go only once the shards are summed, as they help to set a sketch's level.
    Selection own = selection;
    for (const auto& [name, model] : models_) {
      own.model = name;
      RETURN_IF_ERROR(VisitSums(own, span, [&](Span pane, Tally& tally) {
        tally.MapStrata(
            [](Stratum s) { return s.role == Role::kShadow ? std::nullopt : std::optional(s); });
        if (!tally.sums.entries().empty()) visit(pane, tally);
      }));
    }
    return absl::OkStatus();
  }

 private:
  struct Shard {
    std::shared_ptr<const MonitorSnapshot> snapshot;
    // By the name that readers use: the shard's own names that make it up.
    std::map<std::string, std::vector<std::string>> models;
    std::map<std::optional<SliceValue>, std::vector<std::optional<SliceValue>>> values;
    std::vector<uint16_t> sides;  // The merged number of each.
  };

  void NoteNames(Shard& shard, const PlacedNames& placed) {
    shard.models[std::string(kActingName)] = {std::string(kActingName)};
    for (const ModelSeen& model : shard.snapshot->models()) {
      const std::string name =
          placed.models.contains(model.name) ? model.name : std::string(kOtherName);
      shard.models[name].push_back(model.name);
      ModelSeen& seen = models_.try_emplace(name, model).first->second;
      seen = {name, std::min(seen.first, model.first), std::max(seen.last, model.last)};
      const auto& by_model = shard.snapshot->ledger().predictions_by_action;
      if (const auto counts = by_model.find(model.name); counts != by_model.end()) {
        for (const auto& [action, count] : counts->second)
          ledger_.predictions_by_action[name][action] += count;
      }
    }
    shard.values[std::nullopt] = {std::nullopt};
    for (const SliceValue& value : shard.snapshot->slice_values()) {
      const bool stands = value.value == kMissingName || placed.slice_values.contains(value);
      const SliceValue shown = stands ? value : SliceValue{value.slice, std::string(kOtherName)};
      shard.values[shown].emplace_back(value);
      values_.insert(shown);
    }
    for (const auto& pair : shard.snapshot->pairs()) {
      if (placed.models.contains(pair.first) && placed.models.contains(pair.second))
        pairs_.insert(pair);
    }
  }

  void NumberSides() {
    std::set<std::string> actions;
    for (const Shard& shard : shards_) {
      const std::vector<std::string>& sides = shard.snapshot->ledger().sides;
      actions.insert(sides.begin() + 1, sides.end());
    }
    if (actions.size() >= kSideCount) actions.emplace(kOtherName);
    for (auto last = actions.end(); actions.size() >= kSideCount;) {
      if (*--last != kOtherName) last = actions.erase(last);
    }
    std::vector<std::string>& sides = ledger_.sides;
    sides.insert(sides.end(), actions.begin(), actions.end());
    for (Shard& shard : shards_) {
      for (const std::string& name : shard.snapshot->ledger().sides) {
        const auto side = std::ranges::find(sides, name);
        shard.sides.push_back((side != sides.end() ? side : std::ranges::find(sides, kOtherName)) -
                              sides.begin());
      }
    }
  }

  using Panes = std::map<Time, std::pair<Span, Tally>>;

  absl::Status AddShard(const Shard& shard, Selection selection, Span span, Panes& panes) const {
    const auto models = shard.models.find(selection.model);
    const auto values = shard.values.find(selection.slice);
    if (models == shard.models.end() || values == shard.values.end()) return absl::OkStatus();
    const bool renumbered = shard.snapshot->ledger().sides != ledger_.sides;
    const auto add = [&](Span pane, const Tally& tally) {
      Tally& sum = panes.try_emplace(pane.from, pane, Tally()).first->second.second;
      if (!renumbered) return sum.Merge(tally);
      Tally mapped = tally;
      mapped.MapStrata([&](Stratum stratum) {
        stratum.side = shard.sides[stratum.side];
        return stratum;
      });
      sum.Merge(mapped);
    };
    for (const std::string& model : models->second) {
      for (const std::optional<SliceValue>& value : values->second) {
        selection.model = model;
        selection.slice = value;
        RETURN_IF_ERROR(shard.snapshot->Visit(selection, span, add));
      }
    }
    return absl::OkStatus();
  }

  absl::Status VisitSums(const Selection& selection, Span span,
                         const std::function<void(Span, Tally&)>& visit) const {
    for (Time from = span.from; from < span.to && from <= ledger_.predictions.latest;) {
      const Time to =
          std::min(span.to, std::max(from, ledger_.predictions.earliest) + kMergeStretch);
      Panes panes;
      for (const Shard& shard : shards_)
        RETURN_IF_ERROR(AddShard(shard, selection, {from, to}, panes));
      for (auto& [start, pane] : panes) {
        pane.second.Settle();
        visit(pane.first, pane.second);
      }
      from = to;
    }
    return absl::OkStatus();
  }

  std::vector<Shard> shards_;
  Ledger ledger_;
  std::map<std::string, ModelSeen> models_;
  std::set<SliceValue> values_;
  std::set<std::pair<std::string, std::string>> pairs_;
};

}  // namespace

std::shared_ptr<const MonitorSnapshot> MergeShards(
    std::vector<std::shared_ptr<const MonitorSnapshot>> shards, const PlacedNames& placed) {
  return std::make_shared<MergedSnapshot>(std::move(shards), placed);
}

}  // namespace hindsight
