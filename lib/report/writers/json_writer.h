// Writes JSON as it goes, so that a large document need not be held whole.
#pragma once

#include <absl/functional/function_ref.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string_view>

#include "lib/base/time.h"
#include "lib/stats/estimate.h"

namespace hindsight {

// Receives a document piece by piece.
using TextSink = std::function<void(std::string_view)>;

class JsonWriter {
 public:
  using Body = absl::FunctionRef<void()>;

  // The sink has everything once the outermost value is closed.
  explicit JsonWriter(TextSink sink);
  ~JsonWriter();

  // Every time from here on is null.
  void OmitTimes();

  void Object(Body members);
  void Array(Body items);
  void Key(std::string_view key);

  void Null();
  void Raw(std::string_view object);  // Already JSON.
  void Value(bool value);
  void Value(double value);  // Null unless finite.
  void Value(std::integral auto value) { Integer(static_cast<int64_t>(value)); }
  void Value(std::string_view text);  // Bytes that are not UTF-8 become U+FFFD.
  void Value(const char* text) { Value(std::string_view(text)); }
  void Value(Time time);  // Null for kNever and kForever.
  void Value(const Estimate& estimate);
  template <typename T>
  void Value(const std::optional<T>& value) {
    value ? Value(*value) : Null();
  }
  template <std::ranges::range Items>
  requires(!std::convertible_to<Items, std::string_view>) void Value(const Items& items) {
    Array([&] {
      for (const auto& item : items) Value(item);
    });
  }
  // An estimate's members alone, for an object that has more.
  void Members(const Estimate& estimate);

  // Members of an object.
  void Field(std::string_view key, const auto& value) {
    Key(key);
    Value(value);
  }
  void Object(std::string_view key, Body members) {
    Key(key);
    Object(members);
  }
  void Array(std::string_view key, Body items) {
    Key(key);
    Array(items);
  }
  // An array with an object for each item, whose members `write(item)` gives.
  void Objects(std::string_view key, const auto& items, const auto& write) {
    Array(key, [&] {
      for (const auto& item : items) Object([&] { write(item); });
    });
  }

 private:
  struct State;

  void Integer(int64_t value);
  void Drain();

  std::unique_ptr<State> state_;
};

}  // namespace hindsight
