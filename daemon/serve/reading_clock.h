// A monitor's clock: the latest wall time at which its topics held nothing that is still unread. So
// nothing expires or matures for want of reading, and an idle partition needs no special case.
#pragma once

#include <algorithm>
#include <deque>

#include "daemon/kafka/position.h"
#include "lib/base/time.h"

namespace hindsight {

class ReadingClock {
 public:
  // `ends` covers every partition of its topics, and was asked for after `wall`.
  void Mark(Time wall, Positions ends) {
    marks_.push_back({wall, std::move(ends)});
    if (marks_.size() > kMostMarks) DropClosestMark();
  }

  // For when offsets may have changed their meaning.
  void ForgetMarks() { marks_.clear(); }

  void Reach(const Positions& positions) {
    const auto reached = [&](const auto& end) { return positions.at(end.first) >= end.second; };
    for (; !marks_.empty() && std::ranges::all_of(marks_.front().ends, reached);
         marks_.pop_front()) {
      time_ = std::max(time_, marks_.front().wall);
    }
  }

  Time time() const { return time_; }  // kNever until a mark is reached.

 private:
  static constexpr size_t kMostMarks = 64;

  struct Marked {
    Time wall;
    Positions ends;
  };

  // However long the backlog, the marks stay spread evenly over it.
  void DropClosestMark() {
    const auto gap_without = [&](size_t i) { return marks_[i + 1].wall - marks_[i - 1].wall; };
    size_t closest = 1;
    for (size_t i = 2; i + 1 < marks_.size(); ++i) {
      if (gap_without(i) < gap_without(closest)) closest = i;
    }
    marks_.erase(marks_.begin() + static_cast<ptrdiff_t>(closest));
  }

  std::deque<Marked> marks_;
  Time time_ = kNever;
};

}  // namespace hindsight
