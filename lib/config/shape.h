// The form of a config value, bound to the setting that it fills. One declaration gives the parser,
// the JSON Schema and the manual's table; the setting's value at that moment is its default.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/time.h"
#include "lib/config/node.h"

namespace hindsight {

struct ConfigKey;

struct Shape {
  using Reader = std::function<absl::Status(const ConfigNode&)>;
  using Schema = std::vector<std::pair<std::string, std::string>>;  // Keywords, and their JSON.

  Reader read;
  std::string form;     // In words, for errors and the manual.
  std::string initial;  // As a config would spell it. Empty: there is no default.
  Schema schema;
  std::vector<ConfigKey> keys;  // Within it, for the manual.
  std::string to_keys;          // What stands between its path and theirs: `[]` or `.NAME`.

  // Also runs `step`, once the value is read.
  Shape Then(Reader step) &&;
};

struct ConfigKey {
  std::string name;
  std::string help;
  Shape shape;
  bool required = false;
};

inline constexpr bool kRequiredKey = true;
inline constexpr double kNoBound = std::numeric_limits<double>::max();

Shape TextShape(std::string& target);
Shape NameShape(std::string& target);  // Shown in reports and metric labels.
Shape FieldShape(std::string& target);
Shape WordsShape(std::vector<std::string>& target);
Shape BoolShape(bool& target);
Shape NumberShape(double& target, double low = -kNoBound, double high = kNoBound);
Shape CountShape(size_t& target, size_t high);
Shape DurationShape(Duration& target);
Shape TimeShape(Time& target);
Shape BytesShape(uint64_t& target);
Shape ChoiceShape(std::vector<std::string> words, size_t initial, std::function<void(size_t)> set);

// Keys are read in the order given here, whatever their order in the file.
Shape SectionShape(std::vector<ConfigKey> keys);
// Reads by the shape given for the value's kind, or else by the first.
Shape EitherShape(std::vector<std::pair<ConfigNode::Kind, Shape>> shapes);
// `item` only describes. `clear` runs first, then `add` for each item. A lone value is a list of
// one.
Shape ListShape(Shape item, size_t most, std::function<void()> clear, Shape::Reader add);
Shape MapShape(Shape value, size_t most, std::function<void()> clear, Shape::Reader add);

absl::Status RefuseRepeats(const ConfigNode& list);

std::string QuoteJson(std::string_view text);
std::string SchemaJson(const Shape::Schema& schema);

template <typename T>
Shape Choice(T& target, std::initializer_list<std::pair<const char*, T>> choices) {
  std::vector<std::string> words;
  std::vector<T> values;
  size_t initial = choices.size();
  for (const auto& [word, value] : choices) {
    if (value == target) initial = words.size();
    words.emplace_back(word);
    values.push_back(value);
  }
  return ChoiceShape(words, initial, [&target, values](size_t i) { target = values[i]; });
}

// In the templates below, `bind` takes a T& and gives its Shape.

template <typename T, typename Bind>
Shape Optional(std::optional<T>& target, Bind bind) {
  auto example = T();
  Shape shape = bind(example);
  shape.initial.clear();
  shape.read = [&target, bind](const ConfigNode& node) {
    return bind(target.emplace()).read(node);
  };
  return shape;
}

template <typename T, typename Bind>
Shape ListOf(std::vector<T>& target, size_t most, Bind bind) {
  auto example = T();
  return ListShape(
             bind(example), most, [&target] { target.clear(); },
             [&target, bind](const ConfigNode& item) {
               return bind(target.emplace_back()).read(item);
             })
      .Then(RefuseRepeats);
}

template <typename T, typename Bind>
Shape MapOf(std::map<std::string, T>& target, size_t most, Bind bind) {
  auto example = T();
  return MapShape(
      bind(example), most, [&target] { target.clear(); },
      [&target, bind](const ConfigNode& entry) { return bind(target[entry.key]).read(entry); });
}

// A map that keeps the file's order, with each key in the member `name` of its item.
template <typename T, typename Bind>
Shape NamedListOf(std::vector<T>& target, std::string T::*name, size_t most, Bind bind) {
  auto example = T();
  return MapShape(
      bind(example), most, [&target] { target.clear(); },
      [&target, name, bind](const ConfigNode& entry) {
        Shape shape = bind(target.emplace_back());
        target.back().*name = entry.key;
        return shape.read(entry);
      });
}

}  // namespace hindsight
