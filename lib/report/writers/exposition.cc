#include "lib/report/writers/exposition.h"

#include <absl/strings/str_split.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <cmath>
#include <map>

#include "lib/base/text.h"

namespace hindsight {
namespace {

// The library's samples take about a kilobyte each, so only this many of a family wait as such.
constexpr size_t kMostPendingSamples = 128;

// A family's text starts with a HELP and a TYPE line.
std::string_view SamplesOf(std::string_view text) {
  return text.substr(text.find('\n', text.find('\n') + 1) + 1);
}

void AppendFamily(std::string& text, std::string_view more) {
  text.append(text.empty() ? more : SamplesOf(more));
}

}  // namespace

class FamilyText {
 public:
  explicit FamilyText(const Family& family)
      : label_names_(absl::StrSplit(ToAbsl(family.labels), ", ", absl::SkipEmpty())) {
    const bool counter = family.type == Family::Type::kCounter;
    pending_.push_back(
        {.name = std::string(family.name),
         .help = std::string(family.help),
         .type = counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
  }

  void Add(const Exposition::Values& labels, double value) {
    prometheus::ClientMetric& sample = pending_[0].metric.emplace_back();
    sample.label.reserve(labels.size());
    for (size_t i = 0; i < labels.size(); ++i) {
      sample.label.push_back({label_names_.at(i), std::string(labels[i])});
    }
    sample.counter.value = sample.gauge.value = value;
    if (pending_[0].metric.size() >= kMostPendingSamples) Settle();
  }

  void Settle() {
    if (pending_[0].metric.empty()) return;
    AppendFamily(text_, prometheus::TextSerializer().Serialize(pending_));
    pending_[0].metric = std::vector<prometheus::ClientMetric>();
  }

  void AppendTo(std::string& text) const {
    if (!text_.empty()) AppendFamily(text, text_);
    if (pending_[0].metric.empty()) return;
    AppendFamily(text, prometheus::TextSerializer().Serialize(pending_));
  }

 private:
  std::vector<std::string> label_names_;
  std::vector<prometheus::MetricFamily> pending_;  // One: the serializer takes a list.
  std::string text_;
};

struct Exposition::State {
  std::map<std::string, FamilyText, std::less<>> families;
};

Exposition::Exposition() : state_(std::make_unique<State>()) {}
Exposition::Exposition(Exposition&&) noexcept = default;
Exposition& Exposition::operator=(Exposition&&) noexcept = default;
Exposition::~Exposition() = default;

void Exposition::Add(const Family& family, const Values& labels, std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return;
  auto place = state_->families.find(family.name);
  if (place == state_->families.end()) place = state_->families.emplace(family.name, family).first;
  place->second.Add(labels, *value);
}

void Exposition::Settle() {
  for (auto& [name, family] : state_->families) family.Settle();
}

std::string Exposition::Join(std::initializer_list<const Exposition*> parts) {
  std::map<std::string_view, std::vector<const FamilyText*>> by_name;
  for (const Exposition* part : parts) {
    for (const auto& [name, family] : part->state_->families) by_name[name].push_back(&family);
  }
  std::string scrape;
  for (const auto& [name, pieces] : by_name) {
    std::string text;
    for (const FamilyText* piece : pieces) piece->AppendTo(text);
    scrape.append(text);
  }
  return scrape;
}

}  // namespace hindsight
