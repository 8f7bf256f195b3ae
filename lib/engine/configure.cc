#include "lib/engine/configure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace hindsight {
namespace {

using Definition = std::map<std::string, std::string>;

// Sketch keys and stored labels mean nothing under another value of these.
constexpr std::array kFixedKeys = {"score.kind", "score.direction", "classes"};
constexpr ptrdiff_t kChangesKeptOfKey = 5;

// The settings that shape what is counted, by config key. All others apply on reading.
Definition Define(const MonitorSettings& settings) {
  std::vector<std::string> actions;
  actions.reserve(settings.actions.size());
  for (const Action& action : settings.actions)
    actions.push_back(fmt::format("{}: {}", action.name, action.cutoff));
  Definition definition = {
      {"score.kind", settings.score.probability ? "probability" : "raw"},
      {"score.direction", settings.score.higher_is_positive ? "higher" : "lower"},
      {"classes", fmt::format("[{}]", fmt::join(settings.classes, ", "))},
      {"threshold", settings.threshold ? fmt::to_string(*settings.threshold) : "none"},
      {"actions", fmt::format("{{{}}}", fmt::join(actions, ", "))},
      {"champion", settings.champion.empty() ? "none" : settings.champion},
      {"labels.horizon", FormatDuration(settings.labels.horizon)},
      {"labels.resolve", settings.labels.resolve == Resolve::kLatest ? "latest" : "any_positive"}};
  for (const FieldPath& slice : settings.slices) definition["slices." + slice] = "on";
  for (const Window& window : settings.windows) definition["windows." + window.name] = "on";
  for (const Feature& feature : settings.features) {
    definition["features." + feature.path] = feature.numeric ? "numeric" : "categorical";
  }
  return definition;
}

bool CountsAnything(const Books& books) {
  return books.ledger.predictions.latest != kNever || books.ledger.labels.read > 0;
}

void NoteChange(std::vector<ConfigChange>& changes, ConfigChange change, const std::string& now) {
  const auto same_key = [&](const ConfigChange& other) { return other.key == change.key; };
  const auto unused = std::ranges::find_if(changes, [&](const ConfigChange& other) {
    return same_key(other) && other.complete_from == change.complete_from;
  });
  if (unused != changes.end()) {  // No row was read under the value that is going.
    if (unused->was == now) changes.erase(unused);
    return;
  }
  // A later change marks every window that an earlier one does, so dropping the oldest hides none.
  if (std::ranges::count_if(changes, same_key) >= kChangesKeptOfKey)
    changes.erase(std::ranges::find_if(changes, same_key));
  changes.push_back(std::move(change));
}

void NoteChanges(Books& books, const MonitorSettings& settings, const Definition& definition) {
  for (const auto& [key, value] : definition) {
    const auto before = books.definition.find(key);
    const std::string was = before == books.definition.end() ? "" : before->second;
    if (was == value) continue;
    Time from = books.ledger.predictions.latest + Duration(1);
    for (const Window& window : settings.windows) {
      if (key == "windows." + window.name)
        from = window.length ? books.layout.CompleteFrom(*window.length) : kNever;
    }
    if (from > books.ledger.predictions.earliest)
      NoteChange(books.ledger.changes, {key, was, from}, value);
  }
  std::erase_if(books.ledger.changes,
                [&](const ConfigChange& change) { return !definition.contains(change.key); });
}

void StartEpoch(Books& books, const MonitorSettings& settings) {
  Epoch epoch{settings.labels.horizon, settings.labels.resolve,
              settings.labels.complete_from.value_or(books.ledger.labels_trimmed_to)};
  for (const FieldPath& path : settings.slices) {
    const size_t id =
        std::ranges::find(books.slices, path, &SliceBook::path) - books.slices.begin();
    if (id == books.slices.size()) books.slices.push_back({path});
    epoch.slices.push_back(id);
  }
  if (!books.epochs.empty() && books.epoch_newest.back() == kNever) {
    books.epochs.back() = epoch;
  } else if (books.epochs.empty() || books.epochs.back() != epoch) {
    books.epochs.push_back(epoch);
    books.epoch_newest.push_back(kNever);
  }
}

}  // namespace

absl::Status CheckChange(const Books& books, const MonitorSettings& settings) {
  if (!CountsAnything(books)) return absl::OkStatus();
  const Definition definition = Define(settings);
  for (const char* key : kFixedKeys) {
    if (books.definition.at(key) == definition.at(key)) continue;
    return absl::InvalidArgumentError(fmt::format(
        "monitor {}: `{}` cannot change from {} to {}, as the saved counts depend on it. Put it "
        "back, or give the monitor a new name to count afresh",
        settings.name, key, books.definition.at(key), definition.at(key)));
  }
  return absl::OkStatus();
}

void Configure(Books& books, const MonitorSettings& settings, Time clock) {
  books.layout.Advance(settings, clock, books.ledger.predictions.latest);
  Definition definition = Define(settings);
  if (books.ledger.predictions.latest != kNever) NoteChanges(books, settings, definition);
  books.definition = std::move(definition);
  StartEpoch(books, settings);
  for (const LabelSource& source : settings.labels.sources) {
    if (std::ranges::count(books.ledger.sources, source.name, &SourceLedger::name) == 0) {
      books.ledger.sources.push_back({source.name});
    }
  }
}

}  // namespace hindsight
