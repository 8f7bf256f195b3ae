#include "daemon/setup/yaml_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/base/text.h"

namespace hindsight {

std::string YamlText(std::string_view text) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  if (!text.empty() && text != "-" && std::ranges::all_of(text, plain) &&
      !absl::EqualsIgnoreCase(ToAbsl(text), "null")) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += absl::ascii_iscntrl(c) ? fmt::format("\\x{:02X}", c) : std::string(1, c);
  }
  return absl::StrReplaceAll(quoted, {{"${", "$${"}}) + '"';
}

std::string YamlList(const std::vector<std::string>& items) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), YamlText);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace hindsight
