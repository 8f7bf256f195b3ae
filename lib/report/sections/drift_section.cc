#include "lib/report/sections/drift_section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/base/text.h"
#include "lib/drift/window_drift.h"
#include "lib/report/sections/drift_json.h"

namespace hindsight {
namespace {

constexpr std::string_view kDriftLabels = "monitor, model, window, feature";
constexpr Family kDrifted{
    "hindsight_drifted", kDriftLabels,
    "1 when the change from the reference is both large and more than noise."};
constexpr Family kDriftPsi{"hindsight_drift_psi", kDriftLabels, "Population stability index."};
constexpr Family kDriftJs{"hindsight_drift_js", kDriftLabels, "Jensen-Shannon distance, base 2."};
constexpr Family kDriftKs{"hindsight_drift_ks", kDriftLabels, "Kolmogorov-Smirnov distance."};
constexpr Family kDriftWasserstein{"hindsight_drift_wasserstein", kDriftLabels,
                                   "Wasserstein distance, in the reference's standard deviations."};
constexpr Family kDriftMissing{"hindsight_drift_missing", kDriftLabels,
                               "Share of rows with no value."};
constexpr Family kDriftWrongType{"hindsight_drift_wrong_type", kDriftLabels,
                                 "Share of rows with a value of the wrong type."};
constexpr Family kDriftUnseen{"hindsight_drift_unseen", kDriftLabels,
                              "Share of rows in categories that the reference lacks."};
constexpr Family kDriftOutOfRange{"hindsight_drift_out_of_range", kDriftLabels,
                                  "Share of rows beyond the reference's extremes."};
constexpr Family kDriftRateRatio{"hindsight_drift_rate_ratio", kDriftLabels,
                                 "The flag rate or prevalence, over the reference's."};
constexpr Family kDriftVolume{"hindsight_drift_volume_ratio", "monitor, model, window",
                              "Rows a day, over the reference's."};

void ExportDrift(const Drift& drift, const Exposition::Values& labels, Exposition& out) {
  out.Add(kDrifted, labels, drift.drifted);
  out.Add(kDriftPsi, labels, drift.psi);
  out.Add(kDriftJs, labels, drift.js);
  out.Add(kDriftKs, labels, drift.ks);
  out.Add(kDriftWasserstein, labels, drift.wasserstein);
  out.Add(kDriftMissing, labels, drift.absence.missing);
  out.Add(kDriftWrongType, labels, drift.absence.wrong_type);
  out.Add(kDriftUnseen, labels, drift.unseen);
  out.Add(kDriftOutOfRange, labels, drift.out_of_range);
  if (drift.rate && drift.reference_rate > 0) {
    out.Add(kDriftRateRatio, labels, *drift.rate / *drift.reference_rate);
  }
}

std::string DescribeDrift(const Drift& drift) {
  if (drift.rate) {
    return fmt::format("{} {:.2f}% from {:.2f}%", drift.name, 100 * *drift.rate,
                       100 * *drift.reference_rate);
  }
  if (!drift.pairs.empty()) {
    const CorrelationShift& pair = drift.pairs.front();
    return fmt::format("{} of {} and {} {:.2f} from {:.2f}", drift.name, pair.first, pair.second,
                       pair.current, pair.reference);
  }
  if (drift.psi == drift.effect) return fmt::format("{} PSI {:.2f}", drift.name, drift.effect);
  return fmt::format("{} absent in {:.0f}%", drift.name,
                     100 * (*drift.absence.missing + *drift.absence.wrong_type));
}

// Empty where nothing has a verdict.
std::string DriftLine(const WindowDrift& window) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> moved;
  bool judged = false;
  for (const auto* list : {&window.columns, &window.signals}) {
    for (const Drift& drift : *list) {
      judged |= drift.drifted.has_value();
      if (drift.drifted == true) moved.push_back(DescribeDrift(drift));
    }
  }
  if (!judged) return {};
  if (moved.empty()) moved.emplace_back("none");
  if (moved.size() > kMostNamed) {
    moved[kMostNamed] = fmt::format("and {} more", moved.size() - kMostNamed);
    moved.resize(kMostNamed + 1);
  }
  return fmt::format("Drift of {} over {}: {}\n", window.model, window.window.name,
                     fmt::join(moved, ", "));
}

class DriftSection : public Section {
 public:
  explicit DriftSection(std::vector<WindowDrift> windows) : windows_(std::move(windows)) {}

  void WriteJson(JsonWriter& json) const override {
    WriteDrift(windows_, DriftDetail::kContributors, json);
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    for (const WindowDrift& window : windows_) {
      out.Add(kDriftVolume, {labels[0], window.model, window.window.name}, window.volume_ratio);
      for (const auto* list : {&window.columns, &window.signals}) {
        for (const Drift& drift : *list) {
          ExportDrift(drift, {labels[0], window.model, window.window.name, drift.name}, out);
        }
      }
    }
  }

  // Of the first window in which something moved, else of the first with any verdict.
  std::string Text() const override {
    const auto moved = [](const Drift& drift) { return drift.drifted == true; };
    std::string quiet;
    for (const WindowDrift& window : windows_) {
      if (std::ranges::any_of(window.columns, moved) ||
          std::ranges::any_of(window.signals, moved)) {
        return DriftLine(window);
      }
      if (quiet.empty()) quiet = DriftLine(window);
    }
    return quiet;
  }

 private:
  std::vector<WindowDrift> windows_;
};

// The plain rows that would give an interval as wide. None when there is no figure.
Share PrevalenceIn(const View* view) {
  const Estimate* found = view == nullptr ? nullptr : view->Find("prevalence");
  if (found == nullptr || !found->has_interval()) return {};
  const double middle = (*found->lower + *found->upper) / 2;
  const double error = (*found->upper - *found->lower) / (2 * kZ95);
  return {*found->value,
          error > 0 ? std::min(view->rows, middle * (1 - middle) / Square(error)) : view->rows};
}

// `observed` would fall with every label still due, so both sides are corrected for delay.
absl::StatusOr<Share> ReferencePrevalence(Reading& reading, const WindowDrift& window) {
  const Span span = window.reference.span;
  const bool due = span.to <= reading.monitor().as_of() - reading.settings().labels.horizon;
  if (window.reference.kind == Reference::Kind::kFile || (!due && !reading.settings().estimate))
    return Share{};
  const auto make = [&]() -> absl::StatusOr<Share> {
    const ViewKey key{
        {.model = window.model}, window.window, due ? Basis::kMature : Basis::kEstimated};

    ASSIGN_OR_RETURN(const Draft draft,
                     DraftView(reading, key, span, std::array{FindMetric("prevalence")}));
    return PrevalenceIn(&draft.view);
  };
  const std::string key =
      fmt::format("{} {} {}", ToMillis(span.from), ToMillis(span.to), window.model);
  ASSIGN_OR_RETURN(const Share* share, reading.Shared<Share>(key, make));
  return *share;
}

absl::Status AddPrevalenceDrift(const MonitorReport& report, WindowDrift& window) {
  const View* view = report.Find(window.model, window.window.name, Basis::kEstimated);
  if (PrevalenceIn(view).rows == 0)
    view = report.Find(window.model, window.window.name, Basis::kMature);
  const Share now = PrevalenceIn(view);
  if (now.rows == 0 || window.reference_rows == 0) return absl::OkStatus();
  if (view->span.from < window.reference.span.to) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Share then, ReferencePrevalence(*report.reading, window));
  if (then.rows == 0) return absl::OkStatus();
  const Criteria criteria = Criteria::For(report.reading->settings(), window.window);
  window.signals.push_back(CompareRates("(prevalence)", then, now, criteria));
  return absl::OkStatus();
}

absl::Status AnswerDrift(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  if (key.selection.slice) return absl::InvalidArgumentError("drift is not kept by slice");
  ASSIGN_OR_RETURN(WindowDrift window,
                   ModelDrift(reading->monitor(), key.selection.model).Of(key.window));
  if (const auto feature = request.Text("feature")) {
    for (auto* list : {&window.columns, &window.signals}) {
      std::erase_if(*list, [&](const Drift& drift) { return drift.name != *feature; });
    }
    if (window.columns.empty() && window.signals.empty()) {
      return absl::NotFoundError(fmt::format("no feature is named '{}'", DisplayName(*feature)));
    }
  }
  WriteDrift({&window, 1}, DriftDetail::kEveryBin, json);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddDrift(MonitorReport& report) {
  const MonitorSettings& settings = report.reading->settings();
  std::vector<WindowDrift> windows;
  for (const std::string& model : report.reading->models()) {
    if (!report.scope.HasModel(model)) continue;
    ModelDrift drift(report.reading->monitor(), model);
    for (const Window& window : settings.windows) {
      if (!report.scope.HasWindow(window)) continue;
      ASSIGN_OR_RETURN(windows.emplace_back(), drift.Of(window));
      if (settings.classes.empty()) RETURN_IF_ERROR(AddPrevalenceDrift(report, windows.back()));
    }
  }
  report.sections.push_back(std::make_shared<DriftSection>(std::move(windows)));
  return absl::OkStatus();
}

Families DriftFamilies() {
  static constexpr std::array kAll = {&kDrifted,        &kDriftPsi,         &kDriftJs,
                                      &kDriftKs,        &kDriftWasserstein, &kDriftMissing,
                                      &kDriftWrongType, &kDriftUnseen,      &kDriftOutOfRange,
                                      &kDriftRateRatio, &kDriftVolume};
  return kAll;
}

const Route& DriftRoute() {
  static constexpr std::array kParameters = {
      Parameter{"feature", "Only this feature, or `score`."}};
  static constexpr Route kRoute{"/api/v1/drift",
                                "Each feature's bins, in the reference and in the window.",
                                AnswerDrift, kParameters};
  return kRoute;
}

}  // namespace hindsight
