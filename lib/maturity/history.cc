#include "lib/maturity/history.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace hindsight {

void Arrivals::Accumulate() {
  if (!std::ranges::is_sorted(hours_, {}, &Hour::start))
    std::ranges::sort(hours_, {}, &Hour::start);
  size_t kept = 0;
  double total = 0;
  for (const Hour hour : hours_) {
    total += hour.total;
    if (kept > 0 && hours_[kept - 1].start == hour.start) --kept;
    hours_[kept++] = {hour.start, total};
  }
  hours_.resize(kept);
}

std::span<const Arrivals::Hour> Arrivals::HoursBefore(Time time) const {
  if (hours_.empty() || hours_.back().start < time) return hours_;
  return {hours_.begin(), std::ranges::lower_bound(hours_, time, {}, &Hour::start)};
}

double Arrivals::Before(Time time) const {
  const std::span<const Hour> hours = HoursBefore(time);
  return hours.empty() ? 0 : hours.back().total;
}

History::History(Time from, Time now, std::span<const Time> cuts) {
  std::vector<Time> starts;
  for (Time day = Floor(from, kDay); day < now; day += kDay) starts.push_back(day);
  for (const Time cut : cuts) {
    if (cut > Floor(from, kDay) && cut < now) starts.push_back(cut);
  }
  std::ranges::sort(starts);
  starts.push_back(now);
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    if (starts[i] < starts[i + 1]) cohorts.push_back({starts[i], starts[i + 1]});
  }
}

GroupHistory& History::Group(RowGroup group) {
  GroupHistory& history = groups[group];
  history.rows.resize(cohorts.size());
  history.silent.resize(cohorts.size());
  history.positive_scores.resize(cohorts.size());
  return history;
}

void History::AddLabels(RowGroup group, const LabelKind& kind, size_t cohort, Time hour,
                        double count) {
  Triangle& triangle = Group(group).labels[kind];
  triangle.resize(cohorts.size());
  triangle[cohort].Add(hour, count);
}

void History::Accumulate() {
  for (auto& [group, history] : groups) {
    for (auto& [kind, triangle] : history.labels) {
      for (Arrivals& arrivals : triangle) arrivals.Accumulate();
    }
  }
}

std::map<Feed, Arrivals> History::Feeds() const {
  std::map<Feed, Arrivals> feeds;
  for (const auto& [group, history] : groups) {
    for (const auto& [kind, triangle] : history.labels) {
      Arrivals& feed = feeds[kind.feed];
      for (const Arrivals& cohort : triangle) {
        double before = 0;
        for (const Arrivals::Hour& hour : cohort.HoursBefore(kForever)) {
          feed.Add(hour.start, hour.total - std::exchange(before, hour.total));
        }
      }
    }
  }
  for (auto& [feed, arrivals] : feeds) arrivals.Accumulate();
  return feeds;
}

size_t History::CohortFrom(Time time) const {
  return std::ranges::lower_bound(cohorts, time, {}, &Span::from) - cohorts.begin();
}

std::vector<const Triangle*> History::Triangles(const LabelKind& kind) const {
  std::vector<const Triangle*> triangles;
  for (const auto& [group, history] : groups) {
    const auto found = history.labels.find(kind);
    if (found != history.labels.end()) triangles.push_back(&found->second);
  }
  return triangles;
}

double History::LabelsBefore(const LabelKind& kind, Time time) const {
  double labels = 0;
  for (const Triangle* triangle : Triangles(kind)) {
    for (const Arrivals& cohort : *triangle) labels += cohort.Before(time);
  }
  return labels;
}

Time History::Established() const {
  std::vector<double> rows(cohorts.size());
  for (const auto& [group, history] : groups) {
    std::ranges::transform(rows, history.rows, rows.begin(), std::plus());
  }
  const double occupied = std::ranges::count_if(rows, [](double count) { return count > 0; });
  if (occupied == 0) return kForever;
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
  const auto enough = std::ranges::lower_bound(rows, rows.back() / occupied / 2);
  return Floor(cohorts[enough - rows.begin()].from, kDay) + kDay;
}

}  // namespace hindsight
