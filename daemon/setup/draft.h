// A monitor's settings, proposed from samples of its events.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/setup/supply.h"
#include "lib/config/overrides.h"

namespace hindsight {

// What the user has said. The rest is guessed.
struct DraftHints {
  std::vector<std::string> scores;  // Several are several models, or one for each of `classes`.
  std::string label;
  std::string id;
  std::string time;
  std::string model;
  std::optional<double> threshold;
  std::string score_kind;  // As in a config, or empty.
  std::string direction;
  Words positive;
  Words negative;
  std::vector<std::string> classes;
  std::vector<FieldPath> slices;
  ReadingOverrides reading;

  friend bool operator==(const DraftHints&, const DraftHints&) = default;
};

struct DraftNote {
  std::string text;
  bool decide = false;  // Only the user can know.
};

struct MonitorDraft {
  MonitorSettings monitor;
  ReadingOverrides reading;
  std::map<std::string, DraftNote> notes;  // By key, such as `labels.horizon`.
  std::vector<FieldPath> feature_ideas;
  bool times_are_clean = false;  // Every sampled prediction has one that can be read and is past.
  // A guess too bold to make unseen, and the flag that settles it.
  std::string doubt;
};

enum class DraftInputs { kOneTable, kFiles, kTopics };

// Where the source's keys stand in a draft: `labels`, or `labels.sources.NAME`.
std::string KeyOfSource(const MonitorSettings& monitor, const LabelSource& source);

// Maps the fields. `start` has the monitor's name, label sources and topics.
absl::StatusOr<MonitorDraft> DraftMonitor(MonitorSettings start, EventSupply& supply,
                                          DraftInputs inputs, const DraftHints& hints);

}  // namespace hindsight
