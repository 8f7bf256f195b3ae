#include "lib/report/sections/slice_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "lib/report/routes/trial.h"
#include "lib/report/sections/pooled_json.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/stats/groups.h"

namespace hindsight {
namespace {

constexpr Parameter kSliceParameters[] = {
    kSplitParameter,
};

struct SliceRate {
  std::string_view key;
  Needs needs;
  int better;  // 1 if higher is better, -1 if lower, 0 if neither.
  GroupRate (*of)(const Table& table, const Confusion& cells);
};

constexpr SliceRate kSliceRates[] = {
    {"precision", Needs::kFlagged, 1,
     [](const Table&, const Confusion& c) {
       return GroupRate{c.tp, c.fp};
     }},
    {"recall", Needs::kAll, 1,
     [](const Table&, const Confusion& c) {
       return GroupRate{c.tp, c.fn};
     }},
    {"fpr", Needs::kAll, -1,
     [](const Table&, const Confusion& c) {
       return GroupRate{c.fp, c.tn};
     }},
    {"flag_rate", Needs::kNone, 0,
     [](const Table& t, const Confusion&) {
       return GroupRate{{t.flagged_rows}, {t.all_rows - t.flagged_rows}};
     }},
};
constexpr size_t kSliceRateCount = std::size(kSliceRates);

// The values of one field over one period. A value whose rate cannot be had counts as having no
// rows.
struct SliceCounts {
  std::array<std::vector<GroupRate>, kSliceRateCount> rates;
  std::array<std::string, kSliceRateCount> why_unknown;
  std::vector<Confusion> tables;
};

struct SliceField {
  std::string path;
  std::vector<std::string> values;
  SliceCounts whole;
  std::optional<std::array<SliceCounts, 2>> periods;
};

absl::StatusOr<SliceCounts> CountSlices(Reading& reading, ViewKey key, Span span,
                                        const SliceField& field) {
  SliceCounts counts;
  for (const std::string& value : field.values) {
    key.selection.slice = SliceValue{field.path, value};
    absl::StatusOr<Weighed> weighed = WeighSpan(reading, key, span);
    if (absl::IsFailedPrecondition(weighed.status())) {
      weighed = Weighed{.undefined = std::string(weighed.status().message())};
    }
    RETURN_IF_ERROR(weighed.status());
    const Confusion cells = Confusion::Of(weighed->table);
    if (WhyUnknown(*weighed).empty()) counts.tables.push_back(cells);
    for (size_t i = 0; i < kSliceRateCount; ++i) {
      const std::string_view why = WhyUnknown(*weighed, kSliceRates[i].needs);
      counts.rates[i].push_back(why.empty() ? kSliceRates[i].of(weighed->table, cells)
                                            : GroupRate{});
      if (!why.empty()) counts.why_unknown[i] = why;
    }
  }
  return counts;
}

Estimate RateIn(const GroupRate& group) {
  return Proportion(group.hits, group.misses, "there are no such rows");
}

GroupRate SumOf(std::span<const GroupRate> groups) {
  return std::accumulate(groups.begin(), groups.end(), GroupRate{});
}

struct SliceFinding {
  std::string slice;
  std::string value;
  std::string_view metric;
  GroupRate own;
  GroupRate rest;
  double p = 1;
  double adjusted_p = 1;
};

void TestAgainstRest(const SliceField& field, size_t rate, std::vector<SliceFinding>& tests) {
  const std::span<const GroupRate> groups = field.whole.rates[rate];
  for (size_t i = 0; i < groups.size(); ++i) {
    const GroupRate rest = SumOf(groups.first(i)) + SumOf(groups.subspan(i + 1));
    if (groups[i].rows() <= 0 || rest.rows() <= 0) continue;
    tests.push_back({field.path, field.values[i], kSliceRates[rate].key, groups[i], rest,
                     kSliceRates[rate].better > 0 ? LowerThanRestP(groups[i], rest)
                                                  : LowerThanRestP(rest, groups[i])});
  }
}

void WriteGaps(const SliceField& field, JsonWriter& json) {
  for (size_t i = 0; i < kSliceRateCount; ++i) {
    Gap gap = WidestGap(field.whole.rates[i]);
    const std::string& why = field.whole.why_unknown[i];
    if (!gap.difference.value && !why.empty()) gap.difference.reason = why;
    json.Object(kSliceRates[i].key, [&] {
      json.Members(gap.difference);
      if (!gap.difference.value) return;
      json.Field("highest", field.values[gap.highest]);
      json.Field("lowest", field.values[gap.lowest]);
    });
  }
}

void WriteChange(const SliceField& field, size_t rate, JsonWriter& json) {
  const auto& [earlier, later] = *field.periods;
  const Estimate before = RateIn(SumOf(earlier.rates[rate]));
  const Estimate after = RateIn(SumOf(later.rates[rate]));
  // A value that is unknown in one period would pass for a shift of the mix.
  const std::string& why = std::max(earlier.why_unknown[rate], later.why_unknown[rate]);
  if (!why.empty()) return json.Members(Estimate::Undefined(why));
  if (!before.value || !after.value) return json.Members(Difference(after, before));
  const ChangeParts parts = SplitChange(earlier.rates[rate], later.rates[rate]);
  json.Field("earlier", before);
  json.Field("later", after);
  json.Field("change", Difference(after, before));
  json.Field("mix", parts.mix);
  json.Field("within", parts.within);

  constexpr size_t kMostNamed = 5;
  std::vector<size_t> order(field.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) {
    return std::abs(parts.by_group[i].mix) + std::abs(parts.by_group[i].within);
  });
  order.resize(std::min(order.size(), kMostNamed));
  json.Objects("largest_parts", order, [&](size_t i) {
    json.Field("value", field.values[i]);
    json.Field("mix", parts.by_group[i].mix);
    json.Field("within", parts.by_group[i].within);
  });
}

// Slices are kept by the day for less long than all rows are, and their older days are one pane.
absl::Status SplitAfterMergedDays(const Reading& reading, Trial& trial) {
  Time edge = trial.periods->later.from;
  for (const SliceValue& value : reading.monitor().slice_values()) {
    if (trial.span.from != kNever) break;
    Selection selection = trial.key.selection;
    selection.slice = value;
    RETURN_IF_ERROR(
        reading.monitor().Visit(selection, {kNever, kNever + kDay},
                                [&](Span pane, const Tally&) { edge = std::max(edge, pane.to); }));
  }
  trial.periods->earlier.to = trial.periods->later.from = edge;
  if (edge >= trial.span.to) trial.periods.reset();
  return absl::OkStatus();
}

class SliceSection final : public Section {
 public:
  // `only` is a field path, or empty for all.
  static absl::StatusOr<std::shared_ptr<SliceSection>> Of(std::shared_ptr<Reading> reading,
                                                          Trial trial, std::string_view only) {
    auto section = std::make_shared<SliceSection>();
    std::vector<SliceField>& fields = section->fields_;
    for (const SliceValue& value : reading->monitor().slice_values()) {
      if (!only.empty() && value.slice != only) continue;
      if (fields.empty() || fields.back().path != value.slice) fields.push_back({value.slice});
      fields.back().values.push_back(value.value);
    }
    if (trial.periods) RETURN_IF_ERROR(SplitAfterMergedDays(*reading, trial));
    for (SliceField& field : fields) {
      ASSIGN_OR_RETURN(field.whole, CountSlices(*reading, trial.key, trial.span, field));
      if (!trial.periods) continue;
      auto& [earlier, later] = field.periods.emplace();
      ASSIGN_OR_RETURN(earlier, CountSlices(*reading, trial.key, trial.periods->earlier, field));
      ASSIGN_OR_RETURN(later, CountSlices(*reading, trial.key, trial.periods->later, field));
    }
    section->reading_ = std::move(reading);
    section->trial_ = std::move(trial);
    section->FindWorse();
    return section;
  }

  void WriteJson(JsonWriter& json) const override {
    json.Object("slice_analysis", [&] { WriteMembers(json); });
  }

  void WriteMembers(JsonWriter& json) const {
    WriteSubject(*reading_, trial_.key, trial_.span, json);
    json.Field("split", trial_.periods ? trial_.periods->later.from : kNever);
    json.Field("tests", tests_);
    json.Field("method", "fisher_holm");
    json.Objects("worse", worse_, [&](const SliceFinding& finding) {
      json.Field("slice", finding.slice);
      json.Field("value", finding.value);
      json.Field("metric", finding.metric);
      json.Field("own", RateIn(finding.own));
      json.Field("rest", RateIn(finding.rest));
      json.Field("p", finding.p);
      json.Field("adjusted_p", finding.adjusted_p);
    });
    json.Object("fields", [&] {
      for (const SliceField& field : fields_) json.Object(field.path, [&] { Write(field, json); });
    });
    json.Field("warnings", trial_.warnings);
  }

  std::string Text() const override {
    if (worse_.empty()) return {};
    const SliceFinding& worst = worse_.front();
    return fmt::format("Worst slice: {} = {} has {} {:.3f}, the rest {:.3f} ({}, {}){}\n",
                       worst.slice, worst.value, worst.metric, *RateIn(worst.own).value,
                       *RateIn(worst.rest).value, trial_.key.window.name, Name(trial_.key.basis),
                       worse_.size() > 1 ? fmt::format("; {} more", worse_.size() - 1) : "");
  }

 private:
  static void Write(const SliceField& field, JsonWriter& json) {
    json.Object("gaps", [&] { WriteGaps(field, json); });
    json.Object("changes", [&] {
      for (size_t i = 0; field.periods && i < kSliceRateCount; ++i) {
        json.Object(kSliceRates[i].key, [&] { WriteChange(field, i, json); });
      }
    });
    json.Object("pooled", [&] { WritePooled(field.whole.tables, ZeroCells::kPadAll, json); });
  }

  void FindWorse() {
    for (const SliceField& field : fields_) {
      for (size_t i = 0; i < kSliceRateCount; ++i) {
        if (kSliceRates[i].better != 0) TestAgainstRest(field, i, worse_);
      }
    }
    tests_ = worse_.size();
    std::ranges::stable_sort(worse_, {}, &SliceFinding::p);
    std::vector<double> p_values(tests_);
    std::ranges::transform(worse_, p_values.begin(), &SliceFinding::p);
    const std::vector<double> adjusted = HolmAdjusted(p_values);
    for (size_t i = 0; i < tests_; ++i) worse_[i].adjusted_p = adjusted[i];
    std::erase_if(worse_, [](const SliceFinding& finding) { return finding.adjusted_p > 0.05; });
  }

  std::shared_ptr<Reading> reading_;
  Trial trial_;
  std::vector<SliceField> fields_;
  size_t tests_ = 0;
  std::vector<SliceFinding> worse_;  // The surest first.
};

absl::Status AnswerSlices(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  const std::vector<FieldPath>& slices = reading->settings().slices;
  if (slices.empty()) return absl::FailedPreconditionError("the monitor has no `slices`");
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  if (key.selection.slice)
    return absl::InvalidArgumentError("every value is analysed: give slice alone");
  ASSIGN_OR_RETURN(Trial trial, PlanTrial(request, *reading, key));
  ASSIGN_OR_RETURN(const auto section,
                   SliceSection::Of(reading, std::move(trial), request.Text("slice").value_or("")));
  section->WriteMembers(json);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddSliceAnalysis(MonitorReport& report) {
  const MonitorSettings& settings = report.reading->settings();
  const Scope& scope = report.scope;
  if (scope.exported_only || settings.slices.empty() || !settings.classes.empty() ||
      report.views.empty() || scope.slice_bases.empty()) {
    return absl::OkStatus();
  }
  // Of the first model and the longest window that the report shows.
  ViewKey key = report.views.front().key;
  if (scope.window.empty()) key.window = LongestWindow(settings, /*finite=*/false);
  ASSIGN_OR_RETURN(Trial trial, PlanTrial(Request(Query(), Snapshot()), *report.reading, key));
  ASSIGN_OR_RETURN(auto section, SliceSection::Of(report.reading, std::move(trial), scope.slice));
  report.sections.push_back(std::move(section));
  return absl::OkStatus();
}

const Route kSlicesRoute = {"/api/v1/slices", "Weak slices, gaps, shifts of the mix, and pooling",
                            AnswerSlices, kSliceParameters};

}  // namespace hindsight
