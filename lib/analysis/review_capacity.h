// A team that reviews the highest scores of each day, up to its capacity.
#pragma once

#include <vector>

#include "lib/maturity/label_rules.h"
#include "lib/stats/curves.h"

namespace hindsight {

class DailyReview {
 public:
  // Unused capacity does not carry over to the next UTC day. A window of a day or less is one
  // batch, with capacity in proportion to its length. `buckets` are those of the span's table.
  static absl::StatusOr<DailyReview> Of(const MonitorSnapshot& monitor, const LabelRules& rules,
                                        const Selection& selection, Span span, const Window& window,
                                        double rows_a_day, const std::vector<Bucket>& buckets);

  // Flags what was reviewed. On a corrected basis, a bucket's added rows share the fate of those
  // that were observed.
  CutOff operator()(const Table& table) const;

 private:
  void AddBatch(const Table& batch, double capacity);

  std::vector<Bucket> all_;
  std::vector<Bucket> reviewed_;
};

}  // namespace hindsight
