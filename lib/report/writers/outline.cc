#include "lib/report/writers/outline.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/text.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

namespace dom = simdjson::dom;
using TextRows = std::vector<std::vector<std::string>>;

template <typename T>
std::optional<T> As(simdjson::simdjson_result<dom::element> element) {
  T value;
  return element.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

dom::object MembersOf(dom::element object) { return object.get_object().value_unsafe(); }

std::string NumberText(std::string_view key, double number) {
  // What is meant to be copied into a config or a service keeps every digit.
  for (const std::string_view copied : {"threshold", "x", "intercept", "slope", "temperature"}) {
    if (key == copied) return fmt::to_string(number);
  }
  if (key == "p" || key == "adjusted_p") return fmt::format("{:.3g}", number);
  const bool whole = number == std::round(number) || number >= 1000;
  if (whole && number >= 0 && number < 1e15) return Grouped(number);
  return Figure(number);
}

bool IsEstimate(dom::element element) {
  return As<std::string_view>(element["reason"]) || As<double>(element["value"]);
}

std::string EstimateText(dom::element estimate, bool brief) {
  std::string text = Figure({As<double>(estimate["value"]), As<double>(estimate["lower"]),
                             As<double>(estimate["upper"])});
  if (brief) return text;
  for (const char* key : {"method", "reason", "reading", "highest", "lowest"}) {
    const auto words = As<std::string_view>(estimate[key]);
    if (!words) continue;
    const bool names_a_value = std::string_view(key).ends_with("est");
    text += names_a_value ? fmt::format("  {} {}", key, *words) : fmt::format("  {}", *words);
  }
  return text;
}

// None for what takes more than a line.
std::optional<std::string> OneLine(std::string_view key, dom::element element, bool brief) {
  const simdjson::simdjson_result<dom::element> value{dom::element(element)};
  if (const auto number = As<double>(value)) return NumberText(key, *number);
  if (const auto text = As<std::string_view>(value)) return std::string(*text);
  if (const auto truth = As<bool>(value)) return *truth ? "yes" : "no";
  if (element.is_null()) return "-";
  if (IsEstimate(element)) return EstimateText(element, brief);
  return std::nullopt;
}

std::string Spaced(std::string_view key) {
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string ListText(dom::array items) {
  TextRows rows;
  for (const dom::element item : items) {
    dom::object members;
    if (item.get(members) != simdjson::SUCCESS) {
      rows.push_back({OneLine("", item, false).value_or("")});
      continue;
    }
    if (rows.empty()) {
      rows.emplace_back();
      for (const auto member : members) rows.back().push_back(Spaced(member.key));
    }
    rows.emplace_back();
    for (const auto member : members) {
      rows.back().push_back(OneLine(member.key, member.value, true).value_or(""));
    }
  }
  return Columns(rows);
}

// The keys of an object whose members each take a line and need no explaining; else none.
std::vector<std::string_view> PlainKeys(dom::element element) {
  std::vector<std::string_view> keys;
  if (!element.is_object() || IsEstimate(element)) return keys;
  for (const auto member : MembersOf(element)) {
    if (!OneLine(member.key, member.value, true) || As<std::string_view>(member.value["reason"])) {
      return {};
    }
    keys.push_back(member.key);
  }
  return keys;
}

// Objects with the same keys, a column each.
std::string SideBySide(std::span<const dom::key_value_pair> objects) {
  TextRows rows = {{""}};
  for (const std::string_view key : PlainKeys(objects.front().value)) rows.push_back({Spaced(key)});
  for (const dom::key_value_pair& object : objects) {
    auto row = rows.begin();
    row->push_back(Spaced(object.key));
    for (const auto member : MembersOf(object.value)) {
      (++row)->push_back(*OneLine(member.key, member.value, true));
    }
  }
  return Columns(rows);
}

std::string MembersText(dom::object object);

std::string Nested(const dom::key_value_pair& member) {
  const std::string inner = member.value.is_array()
                                ? ListText(member.value.get_array().value_unsafe())
                                : MembersText(MembersOf(member.value));
  if (inner.empty()) return {};
  std::string text = fmt::format("  {}:\n", Printable(Spaced(member.key)));
  for (const absl::string_view line : absl::StrSplit(inner, '\n', absl::SkipEmpty())) {
    text += fmt::format("  {}\n", ToStd(line));
  }
  return text;
}

std::string MembersText(dom::object object) {
  std::vector<dom::key_value_pair> members;
  for (const auto member : object) members.push_back(member);
  std::string text;
  TextRows rows;
  for (auto member = members.begin(); member != members.end();) {
    if (auto line = OneLine(member->key, member->value, false)) {
      rows.push_back({Spaced((member++)->key), *std::move(line)});
      continue;
    }
    const std::vector<std::string_view> keys = PlainKeys(member->value);
    const auto end = std::find_if(member + 1, members.end(), [&](const auto& next) {
      return keys.empty() || PlainKeys(next.value) != keys;
    });
    const std::string block = end - member > 1 ? SideBySide({member, end}) : Nested(*member);
    member = end;
    if (block.empty()) continue;
    text += Columns(std::exchange(rows, {}));
    text += (text.empty() ? "" : "\n") + block;
  }
  return text + Columns(rows);
}

}  // namespace

absl::StatusOr<std::string> Outline(const std::string& json) {
  dom::parser parser;
  const std::optional<dom::object> members = As<dom::object>(parser.parse(json));
  if (!members) return absl::DataLossError("the answer is not a JSON object");
  return MembersText(*members);
}

std::string ErrorIn(const std::string& json) {
  dom::parser parser;
  return Printable(As<std::string_view>(parser.parse(json)["error"]).value_or(""));
}

}  // namespace hindsight
