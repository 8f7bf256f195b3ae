// One monitor of one snapshot, and the work that the parts of a report share. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "lib/engine/snapshot.h"
#include "lib/maturity/label_rules.h"
#include "lib/maturity/strata.h"

namespace hindsight {

struct WindowRows {
  Tally tally;
  Strata strata;
};

class Reading {
 public:
  // `kept` holds the reading from one call to the next, so that a run of questions shares its work.
  static absl::StatusOr<std::shared_ptr<Reading>> Of(std::shared_ptr<const MonitorSnapshot> monitor,
                                                     std::shared_ptr<Reading>* kept = nullptr);
  Reading(std::shared_ptr<const MonitorSnapshot> monitor, LabelRules rules)
      : monitor_(std::move(monitor)), rules_(std::move(rules)) {}

  const MonitorSnapshot& monitor() const { return *monitor_; }
  const MonitorSettings& settings() const { return monitor_->settings(); }
  const LabelRules& rules() const { return rules_; }
  // `(acting)`, then every model by name.
  std::vector<std::string> models() const;

  // Asking again for the rows last read costs nothing.
  absl::StatusOr<std::shared_ptr<const WindowRows>> Rows(const Selection& selection, Span span);

  // The T kept under `key`, which `make()`, returning StatusOr<T>, gives on first use.
  template <typename T>
  absl::StatusOr<T*> Shared(const std::string& key, const auto& make) {
    std::shared_ptr<void>& kept = shared_[{typeid(T), key}];
    if (!kept) {
      ASSIGN_OR_RETURN(T made, make());
      kept = std::make_shared<T>(std::move(made));
    }
    return static_cast<T*>(kept.get());
  }

 private:
  std::shared_ptr<const MonitorSnapshot> monitor_;
  LabelRules rules_;
  std::map<std::pair<std::type_index, std::string>, std::shared_ptr<void>> shared_;
  Selection last_selection_;
  Span last_span_;
  std::shared_ptr<const WindowRows> last_rows_;
};

}  // namespace hindsight
