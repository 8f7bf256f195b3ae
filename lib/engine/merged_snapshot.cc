#include "lib/engine/merged_snapshot.h"

#include <algorithm>
#include <map>

#include "lib/base/text.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// Panes are summed across shards this much time at once, which bounds a reader's memory.
constexpr Duration kMergeStretch = 16 * kDay;
// Within this of the latest, a day at once, so that windows which overlap ask for the same sums.
constexpr Duration kSummedByDay = 192 * kDay;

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

// Each shard dates a change by its own latest prediction, and leaves out one that none of its rows
// was read under. A key may have changed several times, so they are matched from the latest back.
void AddChanges(std::vector<ConfigChange>& sum, const std::vector<ConfigChange>& part) {
  std::vector<ConfigChange> unmatched = part;
  for (auto known = sum.rbegin(); known != sum.rend(); ++known) {
    const auto same =
        std::find_if(unmatched.rbegin(), unmatched.rend(), [&](const ConfigChange& change) {
          return change.key == known->key && change.was == known->was;
        });
    if (same == unmatched.rend()) continue;
    known->complete_from = std::max(known->complete_from, same->complete_from);
    unmatched.erase(std::next(same).base());
  }
  sum.insert(sum.end(), unmatched.begin(), unmatched.end());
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
  AddChanges(sum.changes, part.changes);
  sum.labels_trimmed_to = std::max(sum.labels_trimmed_to, part.labels_trimmed_to);
  sum.expired_before = std::max(sum.expired_before, part.expired_before);
}

void VisitActing(Span pane, const Tally& tally, const MonitorSnapshot::Visitor& visit) {
  const auto strata = tally.sums.entries();
  const auto shadows = std::ranges::count(
      strata, Role::kShadow,
      [](const StratumSums::Entry& entry) { return Stratum::Of(entry.column).role; });
  if (shadows == std::ssize(strata)) return;
  if (shadows == 0) return visit(pane, tally);
  Tally acting = tally;
  acting.MapStrata(
      [](Stratum s) { return s.role == Role::kShadow ? std::nullopt : std::optional(s); });
  visit(pane, acting);
}

class MergedSnapshot : public MonitorSnapshot {
 public:
  MergedSnapshot(std::vector<std::shared_ptr<const MonitorSnapshot>> snapshots,
                 const PlacedNames& placed, std::shared_ptr<PaneSumCache> cache)
      : cache_(std::move(cache)), number_(cache_->NumberSnapshot()) {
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
    if (selection.model == kActingName && selection.part == Selection::Part::kFeatures)
      return VisitActingFeatures(selection, span, visit);
    if (selection.model != kActingName || selection.part != Selection::Part::kScores)
      return VisitSums(selection, span, visit);
    // Shadow rows go only once the shards are summed, as they help to set a sketch's level.
    Selection own = selection;
    for (const auto& [name, model] : models_) {
      own.model = name;
      RETURN_IF_ERROR(VisitSums(
          own, span, [&](Span pane, const Tally& tally) { VisitActing(pane, tally, visit); }));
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

  using Panes = PaneSumCache::Panes;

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

  // Whether any prediction claims to act is a question of every shard and the whole span.
  absl::Status VisitActingFeatures(const Selection& selection, Span span,
                                   const Visitor& visit) const {
    Selection claiming = selection;
    claiming.never_of_all = true;
    bool found = false;
    RETURN_IF_ERROR(VisitSums(claiming, span, [&](Span pane, const Tally& tally) {
      found = true;
      visit(pane, tally);
    }));
    return found ? absl::OkStatus() : VisitSums(selection, span, visit);
  }

  absl::StatusOr<std::shared_ptr<const Panes>> Sum(const Selection& selection, Span span) const {
    PaneSumCache::Key key{number_, selection, span};
    if (auto known = cache_->Find(key)) return known;
    const auto panes = std::make_shared<Panes>();
    for (const Shard& shard : shards_) RETURN_IF_ERROR(AddShard(shard, selection, span, *panes));
    for (auto& [start, pane] : *panes) pane.second.Settle();
    cache_->Keep(std::move(key), panes);
    return panes;
  }

  absl::Status VisitSums(const Selection& selection, Span span, const Visitor& visit) const {
    const StreamCounts& rows = ledger_.predictions;
    for (Time from = span.from; from < span.to && from <= rows.latest;) {
      const Time first = std::max(from, rows.earliest);
      const Duration stretch = first < rows.latest - kSummedByDay ? kMergeStretch : kDay;
      const Time to = std::min(span.to, Floor(first, stretch) + stretch);
      ASSIGN_OR_RETURN(const auto panes, Sum(selection, {from, to}));
      for (const auto& [start, pane] : *panes) visit(pane.first, pane.second);
      from = to;
    }
    return absl::OkStatus();
  }

  std::shared_ptr<PaneSumCache> cache_;
  uint64_t number_;
  std::vector<Shard> shards_;
  Ledger ledger_;
  std::map<std::string, ModelSeen> models_;
  std::set<SliceValue> values_;
  std::set<std::pair<std::string, std::string>> pairs_;
};

}  // namespace

std::shared_ptr<const MonitorSnapshot> MergeShards(
    std::vector<std::shared_ptr<const MonitorSnapshot>> shards, const PlacedNames& placed,
    std::shared_ptr<PaneSumCache> cache) {
  return std::make_shared<MergedSnapshot>(std::move(shards), placed, std::move(cache));
}

}  // namespace hindsight
