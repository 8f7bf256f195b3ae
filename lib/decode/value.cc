#include "lib/decode/value.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "lib/base/bytes.h"
#include "lib/base/text.h"

namespace hindsight {

Value Value::Float(float value) {
  TextBuffer buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value).ptr;
  double real = value;
  std::from_chars(buffer.data(), end, real);
  return Real(real);
}

Value Value::Days(int64_t days) {
  return Millis(std::clamp<int64_t>(days, INT32_MIN, INT32_MAX) * kDay.count());
}

std::string_view Spell(const Value& value, TextBuffer& buffer) {
  const auto print = [&](auto number) {
    return std::string_view(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
  };
  switch (value.kind) {
    case Value::Kind::kText:
      return value.text;
    case Value::Kind::kBool:
      return value.integer != 0 ? "true" : "false";
    case Value::Kind::kInteger:
      return print(value.integer);
    case Value::Kind::kReal:
      if (std::isnan(value.real)) return {};
      if (std::abs(value.real) < 0x1p63 && std::trunc(value.real) == value.real) {
        return print(static_cast<int64_t>(value.real));
      }
      return print(value.real);
    case Value::Kind::kTime:
      return {buffer.data(),
              FormatTime(FromMillis(value.integer)).copy(buffer.data(), buffer.size())};
    default:
      return {};
  }
}

Value Row::Keep(std::string_view text) {
  if (kept_ == texts_.size()) texts_.emplace_back();
  return Value::String(texts_[kept_++].assign(text));
}

Value Row::Unsigned(uint64_t value) {
  if (value <= std::numeric_limits<int64_t>::max()) {
    return Value::Integer(static_cast<int64_t>(value));
  }
  return Keep(fmt::format_int(value).c_str());
}

Value Row::Decimal(std::string_view unscaled, int64_t scale) {
  constexpr int64_t kLargestScale = 100;
  if (unscaled.empty()) return Value::Integer(0);
  const bool negative = static_cast<signed char>(unscaled[0]) < 0;
  while (unscaled.size() > sizeof(Uint128) && unscaled[0] == (negative ? '\xff' : '\0')) {
    unscaled.remove_prefix(1);
  }
  if (unscaled.size() > sizeof(Uint128) || scale < -kLargestScale || scale > kLargestScale) {
    return Value::Object();
  }
  Uint128 bits = negative ? ~Uint128{0} : 0;
  for (const char byte : unscaled) bits = bits << 8 | static_cast<unsigned char>(byte);

  std::string text =
      fmt::format("{:0{}}", negative ? -bits : bits, std::max<int64_t>(scale, 0) + 1);
  if (scale > 0) {
    text.insert(text.size() - scale, ".");
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  } else {
    text.append(-scale, '0');
  }
  return Keep(negative ? "-" + text : text);
}

Value Row::Base64Decimal(std::string_view base64, int64_t scale) {
  std::string unscaled;
  if (base64.empty() || !absl::Base64Unescape(ToAbsl(base64), &unscaled)) return Value::Object();
  return Decimal(unscaled, scale);
}

}  // namespace hindsight
