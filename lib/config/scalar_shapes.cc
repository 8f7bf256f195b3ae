// Shapes of single values. They read the text as written, so YAML's own guesses (`no` is false,
// `010` is eight) never apply.
#include <absl/strings/charconv.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "lib/base/parse_time.h"
#include "lib/base/text.h"
#include "lib/config/shape.h"
#include "lib/config/stream_settings.h"

namespace hindsight {
namespace {

constexpr size_t kMostWords = 1000;
constexpr Duration kLongestDuration = 36500 * kDay;
constexpr std::string_view kAnyScalar = R"(["string", "number", "boolean"])";

struct Unit {
  std::string_view names;  // Each between spaces.
  double size;
};

constexpr Unit kTimeUnits[] = {{" ms ", 1},
                               {" s sec second seconds ", 1e3},
                               {" m min minute minutes ", 60e3},
                               {" h hour hours ", 3600e3},
                               {" d day days ", 86400e3},
                               {" w week weeks ", 7 * 86400e3}};
constexpr Unit kByteUnits[] = {{" KiB Ki ", 0x1p10}, {" MiB Mi ", 0x1p20}, {" GiB Gi ", 0x1p30},
                               {" TiB Ti ", 0x1p40}, {" kB KB ", 1e3},     {" MB M ", 1e6},
                               {" GB G ", 1e9},      {" TB T ", 1e12},     {" B  ", 1}};

// A sum of amounts with units, such as `90d`, `2 weeks` or `1h30m`.
std::optional<double> ParseQuantity(std::string_view text, std::span<const Unit> units) {
  if (text == "0") return 0;
  double total = 0;
  do {
    double amount = 0;
    const auto [end, error] =
        absl::from_chars(text.data(), text.data() + text.size(), amount, absl::chars_format::fixed);
    if (error != std::errc() || !std::isfinite(amount) || amount < 0) return std::nullopt;
    text.remove_prefix(end - text.data());
    const std::string_view word = text.substr(0, text.find_first_of("0123456789"));
    const std::string name = fmt::format(" {} ", Trim(word));
    const auto unit = std::ranges::find_if(
        units, [&](const Unit& known) { return known.names.find(name) != text.npos; });
    if (unit == units.end()) return std::nullopt;
    total += amount * unit->size;
    text.remove_prefix(word.size());
  } while (!text.empty());
  return total;
}

// `parse` says whether the text was of the `wanted` form.
Shape Scalar(std::string form, std::string wanted, std::string initial, Shape::Schema schema,
             std::function<bool(const std::string&)> parse) {
  return {.read =
              [wanted = std::move(wanted), parse = std::move(parse)](const ConfigNode& node) {
                const bool fits = node.kind == ConfigNode::Kind::kScalar && parse(node.text);
                return fits ? absl::OkStatus() : node.Expected(wanted);
              },
          .form = std::move(form),
          .initial = std::move(initial),
          .schema = std::move(schema)};
}

bool IsFieldPath(std::string_view path) {
  if (!path.starts_with('$')) return true;
  return path == "$key" || path.starts_with(kKeyPrefix) || path == "$timestamp" || path == "$row" ||
         (path.starts_with(kHeaderPrefix) && path.size() > kHeaderPrefix.size());
}

}  // namespace

Shape TextShape(std::string& target) {
  return Scalar("text", "text", target, {{"type", std::string(kAnyScalar)}},
                [&target](const std::string& text) {
                  target = text;
                  return true;
                });
}

Shape NameShape(std::string& target) {
  return Scalar("name", "a name of 1 to 128 bytes", target, {{"type", std::string(kAnyScalar)}},
                [&target](const std::string& text) {
                  target = text;
                  return !text.empty() && DisplayName(text) == text;
                });
}

Shape FieldShape(std::string& target) {
  Shape shape =
      Scalar("field", "a dotted field path, $key, $timestamp or $header.NAME", target,
             {{"type", R"(["string", "integer", "null"])"}}, [&target](const std::string& text) {
               target = text;
               return IsFieldPath(text);
             });
  shape.read = [&target, read = std::move(shape.read)](const ConfigNode& node) {
    target.clear();
    return node.kind == ConfigNode::Kind::kNull ? absl::OkStatus() : read(node);
  };
  return shape;
}

Shape WordsShape(std::vector<std::string>& target) {
  const Shape word{.schema = {{"type", R"(["string", "number", "boolean", "null"])"}}};
  Shape shape = ListShape(
      word, kMostWords, [&target] { target.clear(); },
      [&target](const ConfigNode& item) {
        if (item.kind == ConfigNode::Kind::kNull) return absl::OkStatus();
        return TextShape(target.emplace_back()).read(item);
      });
  shape.form = "words";
  if (!target.empty()) shape.initial = fmt::format("[{}]", fmt::join(target, ", "));
  return shape;
}

Shape BoolShape(bool& target) {
  return Scalar("boolean", "true or false", target ? "true" : "false", {{"type", R"("boolean")"}},
                [&target](const std::string& text) { return absl::SimpleAtob(text, &target); });
}

Shape NumberShape(double& target, double low, double high) {
  std::string form = "number";
  Shape::Schema schema = {{"type", R"("number")"}};
  if (low > -kNoBound) {
    form += fmt::format(" from {}", low);
    schema.emplace_back("minimum", fmt::to_string(low));
  }
  if (high < kNoBound) {
    form += fmt::format(" to {}", high);
    schema.emplace_back("maximum", fmt::to_string(high));
  }
  return Scalar(form, "a " + form, fmt::to_string(target), schema,
                [&target, low, high](const std::string& text) {
                  return absl::SimpleAtod(text, &target) && target >= low && target <= high;
                });
}

Shape CountShape(size_t& target, size_t high) {
  const std::string form = fmt::format("whole number from 1 to {}", high);
  return Scalar(form, "a " + form, std::to_string(target),
                {{"type", R"("integer")"}, {"minimum", "1"}, {"maximum", std::to_string(high)}},
                [&target, high](const std::string& text) {
                  return absl::SimpleAtoi(text, &target) && target >= 1 && target <= high;
                });
}

Shape DurationShape(Duration& target) {
  return Scalar("duration",
                "a duration of up to 36500d, with a unit (ms, s, m, h, d or w), such as 90d",
                FormatDuration(target), {{"type", R"(["string", "integer"])"}, {"maximum", "0"}},
                [&target](const std::string& text) {
                  const std::optional<double> millis = ParseQuantity(text, kTimeUnits);
                  if (!millis || *millis > kLongestDuration.count()) return false;
                  target = Duration(std::llround(*millis));
                  return true;
                });
}

Shape TimeShape(Time& target) {
  return Scalar("time", "an ISO 8601 time, such as 2026-03-01 or 2026-03-01T12:00:00Z", "",
                {{"type", R"(["string", "integer"])"}}, [&target](const std::string& text) {
                  const std::optional<Time> time = ParseTime(text);
                  target = time.value_or(target);
                  return time.has_value();
                });
}

Shape BytesShape(uint64_t& target) {
  return Scalar("size", "a size of at least 1MiB, such as 512MiB or 2GiB",
                fmt::format("{}GiB", target / 0x1p30), {{"type", R"(["string", "integer"])"}},
                [&target](const std::string& text) {
                  const std::optional<double> bytes = ParseQuantity(text, kByteUnits);
                  if (!bytes || *bytes < 0x1p20 || *bytes > 0x1p60) return false;
                  target = static_cast<uint64_t>(*bytes);
                  return true;
                });
}

Shape ChoiceShape(std::vector<std::string> words, size_t initial, std::function<void(size_t)> set) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), QuoteJson);
  return Scalar(fmt::format("`{}`", fmt::join(words, "` or `")),
                fmt::format("one of {}", fmt::join(quoted, ", ")),
                initial < words.size() ? words[initial] : "",
                {{"enum", fmt::format("[{}]", fmt::join(quoted, ", "))}},
                [words, set = std::move(set)](const std::string& text) {
                  const auto word = std::ranges::find(words, text);
                  if (word != words.end()) set(word - words.begin());
                  return word != words.end();
                });
}

}  // namespace hindsight
