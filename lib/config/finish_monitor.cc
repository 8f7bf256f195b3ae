#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lib/base/text.h"
#include "lib/config/keys.h"

namespace hindsight {
namespace {

absl::Status OrderActions(const ConfigNode& node, MonitorSettings& m) {
  if (m.actions.empty()) return absl::OkStatus();
  const ConfigNode& actions = node.Near("actions");
  if (m.threshold) return actions.Error("give 'threshold' or 'actions', not both");
  for (const Action& action : m.actions) {
    if (action.name == kUnflaggedName || action.name == "passed" || action.name == "held") {
      return actions.Error(
          fmt::format("'{}' has a meaning of its own; rename the action", action.name));
    }
    if (std::ranges::count(m.actions, action.cutoff, &Action::cutoff) > 1) {
      return actions.Error("two actions have the same cut-off");
    }
  }
  const double sign = m.score.higher_is_positive ? 1 : -1;
  std::ranges::sort(m.actions, {}, [sign](const Action& action) { return sign * action.cutoff; });
  m.threshold = m.actions.front().cutoff;
  return absl::OkStatus();
}

absl::Status CheckFlagging(const ConfigNode& node, const MonitorSettings& m) {
  if (!m.threshold && m.predictions.decision.empty() && m.classes.empty()) {
    return node.Error(
        "needs a way to flag: 'threshold', 'actions', 'predictions.fields.decision' or 'classes'");
  }
  if (!m.threshold || !m.score.probability) return absl::OkStatus();
  const auto [low, high] =
      std::minmax({*m.threshold, m.actions.empty() ? *m.threshold : m.actions.back().cutoff});
  if (low >= 0 && high <= 1) return absl::OkStatus();
  return node.Near(m.actions.empty() ? "threshold" : "actions")
      .Error("a probability's cut-off lies in [0, 1]; for another scale, set 'score: {kind: raw}'");
}

absl::Status CheckClasses(const ConfigNode& node, const MonitorSettings& m) {
  const size_t columns = m.predictions.class_scores.size();
  if (columns > 0 && columns != m.classes.size()) {
    return node.Near("predictions.fields.score")
        .Error(
            fmt::format("a list names a field per class, but there are {} fields and {} 'classes'; "
                        "for several models, write {{MODEL: FIELD}}",
                        columns, m.classes.size()));
  }
  if (m.classes.empty()) return absl::OkStatus();
  if (m.classes.size() < 2) return node.Near("classes").Error("needs at least two classes");
  const SilenceRule& silence = m.labels.silence;
  if (silence.passed != Silence::kUnknown || silence.held != Silence::kUnknown ||
      !silence.by_action.empty()) {
    return node.Near("labels.silence").Error("must be 'unknown' where there are 'classes'");
  }
  if (m.threshold) {
    return node.Near("classes").Error(
        "a multiclass row predicts its highest score; remove 'threshold' or 'actions'");
  }
  return absl::OkStatus();
}

// `others` are the names that this key takes beside the actions.
absl::Status CheckSide(const ConfigNode& at, const MonitorSettings& m, const std::string& side,
                       std::vector<std::string> others) {
  if (!m.predictions.action.empty()) return absl::OkStatus();  // Events name their own actions.
  for (const Action& action : m.actions) others.push_back(action.name);
  if (std::ranges::count(others, side) > 0) return absl::OkStatus();
  return at.Error(fmt::format("'{}' is no side of this monitor; it has {}", DisplayName(side),
                              fmt::join(others, ", ")));
}

absl::Status CheckSilence(const ConfigNode& at, const MonitorSettings& m) {
  if (at.kind != ConfigNode::Kind::kMap) return absl::OkStatus();
  const std::map<std::string, Silence>& by_action = m.labels.silence.by_action;
  std::vector<std::string> others = {"passed", "held"};
  if (m.actions.empty()) others.emplace_back(kFlaggedName);
  for (const auto& [action, silence] : by_action)
    RETURN_IF_ERROR(CheckSide(at.Near(action), m, action, others));
  if (at.Find("passed") == nullptr) return at.Error("needs 'passed' too: no default is safe");
  if (at.Find("held") != nullptr) return absl::OkStatus();
  const auto is_stated = [&](const Action& action) { return by_action.contains(action.name); };
  if (!by_action.empty() && std::ranges::all_of(m.actions, is_stated)) return absl::OkStatus();
  return at.Error("needs 'held', or a key for each action: no default is safe");
}

absl::Status CheckCorrections(const ConfigNode& labels, const MonitorSettings& m) {
  const std::vector<std::string> sides = {std::string(kUnflaggedName), std::string(kFlaggedName)};
  for (const std::string& side : m.labels.audit)
    RETURN_IF_ERROR(CheckSide(labels.Near("audit"), m, side, sides));
  for (const auto& [side, share] : m.labels.assume) {
    RETURN_IF_ERROR(CheckSide(labels.Near("assume"), m, side, sides));
    if (std::ranges::count(m.labels.audit, side) > 0) {
      return labels.Near("assume").Error(
          fmt::format("'{}' is also under 'audit'; choose one", side));
    }
  }
  const auto has_rate = [](const StreamSettings& stream) { return !stream.audit_rate.empty(); };
  if (!m.labels.audit.empty() && !has_rate(m.predictions) &&
      std::ranges::none_of(m.labels.sources, has_rate)) {
    return labels.Near("audit").Error(
        "needs 'fields.audit_rate', on the predictions or the labels");
  }
  if (m.labels.reported_share && m.labels.reported_share->low == 0) {
    return labels.Near("reported_share").Error("must be above zero");
  }
  return absl::OkStatus();
}

absl::Status CheckLabelWords(const ConfigNode& at, const LabelSource& source) {
  std::map<std::string, std::string_view> lists;
  for (const auto& [list, words] : {std::pair{"positive", &source.positive},
                                    {"negative", &source.negative},
                                    {"ignore", &source.ignore},
                                    {"exclude", &source.exclude},
                                    {"retract", &source.retract}}) {
    for (const std::string& word : *words) {
      double number = 0;
      const std::string plain = absl::SimpleAtod(word, &number)
                                    ? fmt::to_string(number)
                                    : absl::AsciiStrToLower(absl::StripAsciiWhitespace(word));
      const std::string_view first = lists.emplace(plain, list).first->second;
      if (first == list) continue;
      return at.Near(list).Error(
          fmt::format("'{}' is in both '{}' and '{}'; set both lists so that they differ",
                      DisplayName(word), first, list));
    }
  }
  return absl::OkStatus();
}

absl::Status FinishSources(const ConfigNode& labels, std::vector<LabelSource>& sources) {
  std::set<std::pair<std::string, FieldPath>> shared;
  for (LabelSource& source : sources) {
    const ConfigNode* own = labels.Find("sources." + source.name);
    const ConfigNode& at = own == nullptr ? labels : *own;
    RETURN_IF_ERROR(CheckLabelWords(at, source));
    if (source.label.empty() && !source.every_event_is.has_value()) {
      return at.Error("needs 'fields.label' or 'every_event_is'");
    }
    source.reads = source.source.empty() || shared.emplace(source.topic, source.source).second;
  }
  return absl::OkStatus();
}

absl::Status CheckLists(const ConfigNode& node, const MonitorSettings& m) {
  if (m.windows.empty()) return node.Near("windows").Error("needs at least one window");
  if (std::ranges::count(m.slices, "") > 0)
    return node.Near("slices").Error("a slice needs a field");
  if (m.predictions.score.empty()) return node.Near("predictions.fields.score").Expected("a field");
  if (std::ranges::count(m.features, "score", &Feature::path) > 0) {
    return node.Near("features.score")
        .Error("the score is always watched for drift; remove it here");
  }
  if (m.drift.false_alarm_every < kDay)
    return node.Near("drift.false_alarm_every").Expected("at least 1d");
  return absl::OkStatus();
}

}  // namespace

absl::Status FinishMonitor(const ConfigNode& node, MonitorSettings& monitor) {
  RETURN_IF_ERROR(OrderActions(node, monitor));
  RETURN_IF_ERROR(CheckFlagging(node, monitor));
  RETURN_IF_ERROR(CheckClasses(node, monitor));
  RETURN_IF_ERROR(CheckSilence(node.Near("labels.silence"), monitor));
  RETURN_IF_ERROR(CheckCorrections(node.Near("labels"), monitor));
  RETURN_IF_ERROR(FinishSources(node.Near("labels"), monitor.labels.sources));
  return CheckLists(node, monitor);
}

}  // namespace hindsight
