#include "lib/config/suggest.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

namespace hindsight {
namespace {

constexpr size_t kComparedLength = 64;

// Levenshtein's distance over the longer length, ignoring case.
double Dissimilarity(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(b[j - 1]);
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (differs ? 1 : 0)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return static_cast<double>(row.back()) / std::max({a.size(), b.size(), size_t{1}});
}

}  // namespace

std::string NearestWord(std::string_view word, const std::vector<std::string>& valid) {
  const auto nearest = std::ranges::min_element(valid, {}, [&](std::string_view candidate) {
    return Dissimilarity(word.substr(0, kComparedLength), candidate.substr(0, kComparedLength));
  });
  return nearest == valid.end() ? "" : *nearest;
}

}  // namespace hindsight
