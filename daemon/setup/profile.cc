#include "daemon/setup/profile.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>

#include "lib/base/text.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

namespace hindsight {
namespace {

constexpr size_t kMostProfiledEvents = 100'000;
constexpr size_t kMostProfiledValues = 2'000'000;
constexpr size_t kMostProfiledFields = 2'000;
constexpr size_t kMostProfiledWords = 300;
constexpr size_t kLongestProfiledText = 256;
// A field that has shown no date in this many values is not tried again, as that is slow.
constexpr size_t kDateAttempts = 200;

}  // namespace

double FieldProfile::Quantile(double share) const {
  std::vector<double> sorted = numbers;
  const auto place = sorted.begin() + std::lround(share * (sorted.size() - 1));
  std::ranges::nth_element(sorted, place);
  return *place;
}

void StreamProfile::AddValue(std::string_view path, std::string_view text) {
  ++values_;
  path = Trim(path);
  auto place = places_.find(ToAbsl(path));
  if (place == places_.end()) {
    if (path.empty() || path.size() > kLongestProfiledText || fields_.size() == kMostProfiledFields)
      return;
    place = places_.emplace(path, fields_.size()).first;
    fields_.push_back({.path = std::string(path)});
  }
  FieldProfile& field = fields_[place->second];
  text = Trim(text).substr(0, kLongestProfiledText);
  if (text.empty()) return;
  ++field.present;
  field.nulls += SpellsNull(text) ? 1 : 0;
  field.distinct.insert(StableHash(text));
  if (field.words.size() < kMostProfiledWords) ++field.words[NormalWord(text)];

  // Either reading of 1,234 shows that it is a number.
  const std::optional<double> number = ReadNumber(text, stream_.decimal_mark).value;
  if (const auto value = number ? number : ReadNumber(text, ',').value) {
    field.numbers.push_back(*value);
    field.fractions += *value != std::floor(*value) ? 1 : 0;
    field.probabilities += *value >= 0 && *value <= 1 ? 1 : 0;
    field.latest =
        std::max(field.latest, TimeFromCount(*value, stream_.time_unit).value_or(kNever));
  } else if (field.present <= kDateAttempts || field.dates + field.ambiguous_dates > 0) {
    const auto time = ReadTime(text, stream_.date_order);
    if (field.date_order == DateOrder::kUnstated) field.date_order = DateOrderShownBy(text);
    field.dates += time.value ? 1 : 0;
    field.ambiguous_dates += time.ambiguous ? 1 : 0;
    field.latest = std::max(field.latest, time.value.value_or(kNever));
  }
}

bool StreamProfile::full() const {
  return events_ >= kMostProfiledEvents || values_ >= kMostProfiledValues;
}

const FieldProfile* StreamProfile::Find(std::string_view path) const {
  if (const auto place = places_.find(ToAbsl(path)); place != places_.end())
    return &fields_[place->second];
  const auto field = std::ranges::find_if(fields_, [&](const FieldProfile& one) {
    return absl::EqualsIgnoreCase(one.path, ToAbsl(Trim(path)));
  });
  return field == fields_.end() ? nullptr : &*field;
}

std::vector<std::string> StreamProfile::paths() const {
  std::vector<std::string> paths(fields_.size());
  std::ranges::transform(fields_, paths.begin(), &FieldProfile::path);
  return paths;
}

}  // namespace hindsight
