#include "lib/report/sections/queue_load_section.h"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr Family kQueueInflow{
    "hindsight_queue_daily_rows", "monitor, window",
    "Rows a day that are flagged or, with `actions`, get the first action."};
constexpr Family kQueueCapacity{"hindsight_review_capacity_daily_rows", "monitor",
                                "The config's `review_capacity`."};
constexpr Family kWindowLength{"hindsight_window_seconds", "monitor, window",
                               "Nominal length of a window."};

std::optional<double> DailyQueueRows(const Reading& reading, const View& view) {
  const std::vector<Action>& actions = reading.settings().actions;
  double rows = 0;
  for (const SideSummary& side : view.sides) {
    if (side.side == kUnflaggedSide) continue;
    if (actions.empty() || reading.rules().SideName(side.side) == actions.front().name)
      rows += side.count.rows;
  }
  const Time from = std::max(view.span.from, reading.monitor().ledger().predictions.earliest);
  if (view.span.to <= from) return std::nullopt;
  // A monitor's first minutes say little about its day.
  return rows / ToDays(std::max(view.span.to - from, std::min(kDay, *view.key.window.length)));
}

class QueueLoadSection : public Section {
 public:
  explicit QueueLoadSection(const MonitorReport& report)
      : capacity_(report.reading->settings().review_capacity) {
    for (const Window& window : report.reading->settings().windows) {
      if (!window.length) continue;
      const View* view = report.Find(kActingName, window.name, Basis::kObserved);
      const bool has_queue = view != nullptr && report.reading->settings().classes.empty();
      loads_.emplace_back(window,
                          has_queue ? DailyQueueRows(*report.reading, *view) : std::nullopt);
    }
  }

  void WriteJson(JsonWriter&) const override {}

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    out.Add(kQueueCapacity, labels, capacity_);
    for (const auto& [window, daily_rows] : loads_) {
      out.Add(kWindowLength, {labels[0], window.name}, ToSeconds(*window.length));
      out.Add(kQueueInflow, {labels[0], window.name}, daily_rows);
    }
  }

 private:
  std::optional<double> capacity_;
  std::vector<std::pair<Window, std::optional<double>>> loads_;
};

}  // namespace

absl::Status AddQueueLoad(MonitorReport& report) {
  report.sections.push_back(std::make_shared<QueueLoadSection>(report));
  return absl::OkStatus();
}

Families QueueLoadFamilies() {
  static constexpr std::array kAll = {&kQueueInflow, &kQueueCapacity, &kWindowLength};
  return kAll;
}

}  // namespace hindsight
