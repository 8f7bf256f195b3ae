#include "lib/report/views/reading.h"

#include "lib/base/text.h"

namespace hindsight {

absl::StatusOr<std::shared_ptr<Reading>> Reading::Of(std::shared_ptr<const MonitorSnapshot> monitor,
                                                     std::shared_ptr<Reading>* kept) {
  if (kept != nullptr && *kept != nullptr && (*kept)->monitor_ == monitor) return *kept;
  ASSIGN_OR_RETURN(LabelRules rules, LabelRules::Of(*monitor));
  const auto reading = std::make_shared<Reading>(std::move(monitor), std::move(rules));
  if (kept != nullptr) *kept = reading;
  return reading;
}

std::vector<std::string> Reading::models() const {
  std::vector<std::string> names = {std::string(kActingName)};
  for (ModelSeen& model : monitor_->models()) names.push_back(std::move(model.name));
  return names;
}

absl::StatusOr<std::shared_ptr<const WindowRows>> Reading::Rows(const Selection& selection,
                                                                Span span) {
  if (last_rows_ && selection == last_selection_ && span == last_span_) return last_rows_;
  ASSIGN_OR_RETURN(Tally tally, monitor_->Read(selection, span));
  Strata strata = Strata::Of(tally, settings());
  last_rows_ = std::make_shared<WindowRows>(WindowRows{std::move(tally), std::move(strata)});
  last_selection_ = selection;
  last_span_ = span;
  return last_rows_;
}

}  // namespace hindsight
