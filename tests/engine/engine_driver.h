// Drives an engine with no broker and no clock.
#pragma once

#include <fmt/format.h>

#include <string>
#include <variant>
#include <vector>

#include "lib/base/text.h"
#include "lib/engine/engine.h"
#include "lib/engine/memory_store.h"
#include "tests/support/status.h"

namespace hindsight {

inline constexpr Time kStart = FromMillis(1'767'225'600'000);  // 2026-01-01

struct Scored {
  std::string id;
  Time time;
  double score = 0.9;
  std::string model;
  std::string country;
  std::string action;
  double audit_rate = 0;
};

struct Labelled {
  std::string id;
  Time time;
  Verdict verdict = Verdict::kPositive;
  uint16_t source = 0;
};

using AnyEvent = std::variant<Scored, Labelled>;

inline MonitorSettings PlainMonitor() {
  MonitorSettings settings{.name = "m", .threshold = 0.5, .slices = {"country"}};
  settings.labels.horizon = 10 * kDay;
  settings.labels.grace = 2 * kDay;
  settings.labels.sources.push_back({});
  settings.labels.sources.back().name = "second";
  return settings;
}

class EngineDriver {
 public:
  explicit EngineDriver(MonitorSettings settings = PlainMonitor())
      : settings_(std::move(settings)) {
    Reopen();
  }

  Engine& engine() { return *engine_; }
  void Reopen() { engine_ = Must(Engine::Open({settings_}, store_)); }
  absl::Status Reconfigure(const MonitorSettings& settings) {
    RETURN_IF_ERROR(engine_->Reconfigure({settings}));
    settings_ = settings;
    return absl::OkStatus();
  }

  void Feed(const std::vector<AnyEvent>& events, Admission admission = {kStart + 9999 * kDay}) {
    EventBatch batch;
    for (const AnyEvent& event : events)
      std::visit([&](const auto& one) { Append(one, batch); }, event);
    Must(engine_->Apply(0, batch, admission));
  }

  std::shared_ptr<const MonitorSnapshot> At(Time as_of) {
    engine_->Advance(as_of);
    return engine_->TakeSnapshot().monitors.front();
  }

 private:
  void Append(const Scored& event, EventBatch& batch) const {
    batch.predictions.push_back({.id = MakeRowKey(0, event.id),
                                 .time = event.time,
                                 .score = event.score,
                                 .model = batch.Keep(event.model),
                                 .action = batch.Keep(event.action),
                                 .audit_rate = event.audit_rate,
                                 .amount = 100 * event.score,
                                 .entity = StableHash(event.id),
                                 .first_slice = static_cast<uint32_t>(batch.slices.size())});
    batch.slices.insert(batch.slices.end(), settings_.slices.size(), batch.Keep(event.country));
  }
  static void Append(const Labelled& event, EventBatch& batch) {
    batch.labels.push_back({MakeRowKey(0, event.id), event.time, event.verdict, event.source});
  }

  MonitorSettings settings_;
  MemoryStore store_;
  std::unique_ptr<Engine> engine_;
};

// The rows of a selection whose stratum passes `test`.
inline double RowsWhere(const MonitorSnapshot& snapshot, const Selection& selection, Span span,
                        const auto& test) {
  double rows = 0;
  const Tally tally = Must(snapshot.Read(selection, span));
  for (const StratumSums::Entry& entry : tally.sums.entries()) {
    const Stratum stratum = Stratum::Of(entry.column);
    if (!stratum.weighted && test(stratum)) rows += FromFixed(entry.sums.weight);
  }
  return rows;
}

inline double Rows(const MonitorSnapshot& snapshot, const Selection& selection = {"default"},
                   Span span = {}) {
  return RowsWhere(snapshot, selection, span, [](Stratum) { return true; });
}

inline double Positives(const MonitorSnapshot& snapshot, const Selection& selection = {"default"},
                        Span span = {}) {
  return RowsWhere(snapshot, selection, span,
                   [](Stratum s) { return s.outcome == Outcome::kPositive; });
}

}  // namespace hindsight
