#include "lib/report/sections/drift_json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "lib/drift/distances.h"

namespace hindsight {
namespace {

constexpr size_t kMostContributors = 3;

void WriteDriftBins(const Drift& drift, DriftDetail detail, JsonWriter& json) {
  const DriftBin total = Total(drift.bins);
  const std::vector<double> terms = PsiTerms(drift.bins);
  const auto write = [&](size_t i) {
    const DriftBin& bin = drift.bins[i];
    json.Field("bin", bin.name);
    if (bin.above) json.Field("above", bin.above);
    if (bin.up_to) json.Field("up_to", bin.up_to);
    json.Field("reference", bin.reference / total.reference);
    json.Field("current", bin.current / total.current);
    json.Field("psi", terms[i]);
  };
  std::vector<size_t> order(terms.size());
  std::iota(order.begin(), order.end(), 0);
  if (detail == DriftDetail::kEveryBin) json.Objects("bins", order, write);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return terms[i]; });
  order.resize(std::min(order.size(), kMostContributors));
  json.Objects("contributors", order, write);
}

void WriteDriftVerdict(const WindowDrift& window, const Drift& drift, JsonWriter& json) {
  json.Field("model", window.model);
  json.Field("window", window.window.name);
  json.Field("feature", drift.name);
  json.Field("rows", std::llround(drift.rows));
  json.Field("reference_rows", std::llround(drift.reference_rows));
  json.Field("drifted", drift.drifted);
  if (!drift.drifted) json.Field("reason", drift.reason);
}

void WriteDriftDistances(const Drift& drift, DriftDetail detail, JsonWriter& json) {
  json.Field("psi", drift.psi);
  json.Field("js", drift.js);
  json.Field("ks", drift.ks);
  json.Field("wasserstein", drift.wasserstein);
  WriteDriftBins(drift, detail, json);
}

void WriteDriftColumn(const WindowDrift& window, const Drift& drift, DriftDetail detail,
                      JsonWriter& json) {
  constexpr std::array kKinds = {"first", "period", "file", "trailing"};
  WriteDriftVerdict(window, drift, json);
  WriteDriftDistances(drift, detail, json);
  json.Field("missing", drift.absence.missing);
  json.Field("wrong_type", drift.absence.wrong_type);
  json.Field("unseen", drift.unseen);
  json.Field("out_of_range", drift.out_of_range);
  json.Field("volume_ratio", window.volume_ratio);
  json.Object("reference", [&] {
    json.Field("kind", kKinds[static_cast<size_t>(window.reference.kind)]);
    json.Field("from", window.reference.span.from);
    json.Field("to", window.reference.span.to);
    json.Field("missing", drift.reference_absence.missing);
    json.Field("wrong_type", drift.reference_absence.wrong_type);
  });
}

void WriteDriftSignal(const WindowDrift& window, const Drift& drift, DriftDetail detail,
                      JsonWriter& json) {
  WriteDriftVerdict(window, drift, json);
  if (!drift.bins.empty()) WriteDriftDistances(drift, detail, json);
  if (drift.rate || drift.reference_rate) {
    json.Field("rate", drift.rate);
    json.Field("reference_rate", drift.reference_rate);
  }
  if (drift.pairs.empty()) return;
  json.Field("psi", drift.psi);
  std::span<const CorrelationShift> pairs = drift.pairs;
  if (detail == DriftDetail::kContributors)
    pairs = pairs.first(std::min(pairs.size(), kMostContributors));
  json.Objects("pairs", pairs, [&](const CorrelationShift& pair) {
    json.Field("features", std::array{pair.first, pair.second});
    json.Field("reference", pair.reference);
    json.Field("current", pair.current);
    json.Field("psi", pair.psi);
    json.Field("drifted", pair.drifted && drift.drifted == true);
  });
}

}  // namespace

void WriteDrift(std::span<const WindowDrift> windows, DriftDetail detail, JsonWriter& json) {
  const auto write_list = [&](std::string_view key, auto list, auto write) {
    json.Array(key, [&] {
      for (const WindowDrift& window : windows) {
        for (const Drift& drift : window.*list)
          json.Object([&] { write(window, drift, detail, json); });
      }
    });
  };
  write_list("drift", &WindowDrift::columns, WriteDriftColumn);
  write_list("drift_signals", &WindowDrift::signals, WriteDriftSignal);
}

}  // namespace hindsight
