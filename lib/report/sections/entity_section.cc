#include "lib/report/sections/entity_section.h"

#include <fmt/format.h>

#include "lib/base/text.h"
#include "lib/report/views/section.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

struct EntitySection final : Section {
  struct OfWindow {
    std::string window;
    double reviewed = 0;
    double unlabelled = 0;
    Estimate precision;
    Estimate recall;
  };
  double capacity = 0;
  std::vector<OfWindow> windows;

  void WriteJson(JsonWriter& json) const override {
    json.Objects("queue_by_entity", windows, [&](const OfWindow& one) {
      json.Field("window", one.window);
      json.Field("basis", "observed");
      json.Field("capacity", capacity);
      json.Field("flagged", one.reviewed);
      json.Field("flagged_unlabelled", one.unlabelled);
      json.Field("precision", one.precision);
      json.Field("recall", one.recall);
    });
  }

  std::string Text() const override {
    if (windows.empty() || !windows.back().precision.value) return {};
    return fmt::format("At {} entities a day, {} observed: precision {}, recall {}\n", capacity,
                       windows.back().window, Figure(windows.back().precision),
                       Figure(windows.back().recall));
  }
};

void SumDays(const std::map<Time, CutOff>& days, Time from, EntitySection::OfWindow& window) {
  Cells cells;
  for (auto day = days.lower_bound(from); day != days.end(); ++day) {
    cells += day->second.cells;
    window.reviewed += day->second.flagged_rows;
    window.unlabelled += day->second.flagged_unlabelled;
  }
  window.precision = Precision(Confusion::Of(cells));
  window.recall = Recall(Confusion::Of(cells));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Section>> MakeEntitySection(EntityReview review,
                                                                 const MonitorSnapshot& monitor,
                                                                 Engine& engine, Store& store) {
  ASSIGN_OR_RETURN(const LabelRules rules, LabelRules::Of(monitor));
  const auto days = std::move(review).ByDay(engine, store, rules);
  if (!absl::IsFailedPrecondition(days.status())) RETURN_IF_ERROR(days.status());

  auto section = std::make_shared<EntitySection>();
  section->capacity = *monitor.settings().review_capacity;
  for (const Window& window : monitor.settings().windows) {
    if (window.length && *window.length <= kDay) continue;
    EntitySection::OfWindow& one = section->windows.emplace_back();
    one.window = window.name;
    if (days.ok()) {
      SumDays(*days, monitor.Fresh(window).from, one);
    } else {
      one.precision = one.recall = Estimate::Undefined(ToStd(days.status().message()));
    }
  }
  return section;
}

}  // namespace hindsight
