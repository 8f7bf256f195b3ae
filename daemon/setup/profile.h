// What the fields of a sample hold, whatever the mapping.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/time.h"
#include "lib/config/stream_settings.h"

namespace hindsight {

struct FieldProfile {
  FieldPath path;
  size_t present = 0;           // Values that are not empty.
  size_t nulls = 0;             // Those such as NaN and NA.
  std::vector<double> numbers;  // Those that are numbers.
  size_t fractions = 0;
  size_t probabilities = 0;  // Numbers within [0, 1].
  size_t dates = 0;          // Times written as text.
  size_t ambiguous_dates = 0;
  DateOrder date_order = DateOrder::kUnstated;  // As a date such as 25/03/2026 shows it.
  Time latest = kNever;                    // Of the values that read as times, numbers included.
  absl::flat_hash_set<uint64_t> distinct;  // By StableHash.
  std::map<std::string, size_t> words;     // Counts by NormalWord, of the first few hundred.

  bool numeric() const { return !numbers.empty() && 10 * numbers.size() >= 9 * (present - nulls); }
  bool textual_time() const { return present > 0 && 10 * (dates + ambiguous_dates) >= 9 * present; }
  // But for a stray value in a hundred, or a row of totals.
  bool within_unit_interval() const {
    return !numbers.empty() && numbers.size() - probabilities <= (numbers.size() + 80) / 100;
  }
  double Quantile(double share) const;  // Of `numbers`, which must have some.
};

class StreamProfile {
 public:
  explicit StreamProfile(StreamSettings stream) : stream_(std::move(stream)) {}

  void AddEvent() { ++events_; }
  void AddValue(std::string_view path, std::string_view text);
  bool full() const;

  size_t events() const { return events_; }
  const std::vector<FieldProfile>& fields() const { return fields_; }  // In the events' order.
  // Whatever its case, as a table's columns are. Null when no event had it.
  const FieldProfile* Find(std::string_view path) const;
  std::vector<std::string> paths() const;

 private:
  StreamSettings stream_;
  size_t events_ = 0;
  size_t values_ = 0;
  std::vector<FieldProfile> fields_;
  absl::flat_hash_map<std::string, size_t> places_;
};

}  // namespace hindsight
