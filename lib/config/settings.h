// A checked configuration. docs/configuration.md explains each key.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/time.h"
#include "lib/config/stream_settings.h"

namespace hindsight {

struct Range {
  double low = 0;
  double high = 0;
};

struct LabelSource : StreamSettings {
  std::string name = "default";
  FieldPath label = "label";
  // Names the source of each event: one of the monitor's sources, else this one. Of the sources
  // that share a topic and this field, only the first has `reads` set.
  FieldPath source;
  bool reads = true;
  Words positive = {"1", "true"};
  Words negative = {"0", "false"};
  Words ignore;
  Words exclude;
  Words retract;
  std::optional<bool> every_event_is;  // The topic holds only positives (true) or negatives.
  std::optional<Duration> max_quiet;
};

enum class Resolve : uint8_t { kLatest, kAnyPositive };
enum class Silence : uint8_t { kUnknown, kNegative };

struct SilenceRule {
  Silence passed = Silence::kUnknown;
  Silence held = Silence::kUnknown;
  std::map<std::string, Silence> by_action;  // For held rows, before `held`.
};

// A lognormal delay of missed positives, for use until history shows the real one.
struct StatedDelay {
  Duration median{};
  Duration p90{};
};

struct LabelSettings {
  std::vector<LabelSource> sources = {LabelSource{}};  // Never empty; shared keys are filled in.
  Resolve resolve = Resolve::kLatest;
  Duration horizon{};
  Duration grace = 7 * kDay;
  SilenceRule silence;
  std::optional<Time> complete_from;
  std::vector<std::string> audit;  // `unflagged`, `flagged` (every action) or an action.
  std::map<std::string, Range> assume;
  std::optional<Range> reported_share;
  std::optional<StatedDelay> delay;
};

struct ScoreSettings {
  bool probability = true;
  bool higher_is_positive = true;
};

struct Action {
  std::string name;
  double cutoff = 0;
};

struct Window {
  std::string name;                // As the user wrote it.
  std::optional<Duration> length;  // None: `all`.
};

struct Feature {
  FieldPath path;
  bool numeric = true;
};

class ReferenceFile;

struct Reference {
  enum class Kind { kFirst, kPeriod, kFile, kTrailing };
  Kind kind = Kind::kFirst;
  Duration length = 7 * kDay;  // kFirst and kTrailing.
  Time from;
  Time to;
  std::string file;
  std::shared_ptr<const ReferenceFile> rows;  // Of that file, once daemon/files has read it.
};

struct DriftSettings {
  double psi = 0.1;                         // The least effect that counts.
  Duration false_alarm_every = 365 * kDay;  // Of the change detectors.
};

struct Objective {
  std::optional<double> at_least;
  std::optional<double> at_most;
};

struct Costs {
  double tp = 0;
  double fp = 0;
  double fn = 0;
  double tn = 0;
};

struct Caps {
  size_t models = 20;
  size_t slice_values = 100;
  size_t categories = 1000;
};

struct MonitorSettings {
  std::string name;
  uint64_t digest = 0;  // Of its keys and values in the file, so that instances can compare theirs.
  PredictionStream predictions;
  LabelSettings labels;
  ScoreSettings score;
  std::optional<double> threshold;  // With `actions`, their first cut-off.
  std::string threshold_note;
  std::vector<Action> actions;  // From the mildest to the most severe.
  bool only_passed = false;     // population: passed
  std::vector<Window> windows = {
      {"1h", kHour}, {"24h", kDay}, {"7d", 7 * kDay}, {"30d", 30 * kDay}};
  std::vector<FieldPath> slices;
  std::vector<Feature> features;
  Reference reference;
  DriftSettings drift;
  std::string champion;
  std::vector<std::string> classes;  // Empty: binary.
  Caps caps;
  bool estimate = true;               // Whether to report `estimated` and `expected`.
  std::vector<std::string> exported;  // `export`: metric keys scraped beside the default ones.
  std::map<std::string, Objective> objectives;  // By metric key.
  std::optional<Costs> costs;
  std::optional<double> review_capacity;  // Rows a day.
  std::optional<double> fixed_fpr;
  std::optional<double> prevalence;  // Of the population that a sampled stream stands for.
};

struct KafkaSettings {
  std::string brokers = "localhost:9092";
  std::string group = "hindsight";
  std::map<std::string, std::string> properties;  // May hold secrets: never log the values.
  std::string dead_letter_topic;
  size_t shards = 8;
};

struct RegistrySettings {
  std::string url;
  std::string username;
  std::string password;
  std::string token;
  std::string ca_file;
};

struct HttpSettings {
  std::string certificate_file;
  std::string key_file;
  std::string token;
  std::string username;
  std::string password;
  bool expose_without_authentication = false;
};

struct Settings {
  KafkaSettings kafka;
  RegistrySettings schema_registry;
  bool cluster = false;
  std::string listen = "127.0.0.1:9787";
  HttpSettings http;
  std::string state_dir = "./hindsight-state";
  uint64_t memory = uint64_t{1} << 30;
  std::vector<MonitorSettings> monitors;
};

}  // namespace hindsight
