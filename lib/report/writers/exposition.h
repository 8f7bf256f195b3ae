// Samples in Prometheus's text format.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight {

inline constexpr std::string_view kPrometheusContentType =
    "text/plain; version=0.0.4; charset=utf-8";

// A family is declared once, in a table that docs/metrics.md is generated from.
struct Family {
  enum class Type { kGauge, kCounter };

  std::string_view name;    // Whole, with `hindsight_`.
  std::string_view labels;  // Their names, as "monitor, model".
  std::string_view help;
  Type type = Type::kGauge;
};
using Families = std::span<const Family* const>;

class Exposition {
 public:
  using Values = std::vector<std::string_view>;

  Exposition();
  Exposition(Exposition&&) noexcept;
  Exposition& operator=(Exposition&&) noexcept;
  ~Exposition();

  // `labels` are the values of the family's labels, in order, in valid UTF-8. A value that is
  // absent or not finite is left out.
  void Add(const Family& family, const Values& labels, std::optional<double> value);
  // Turns what was added into text, so that Join only copies.
  void Settle();

  // One scrape, with each family's samples together. The parts are only read.
  static std::string Join(std::initializer_list<const Exposition*> parts);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight
