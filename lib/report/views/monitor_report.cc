#include "lib/report/views/monitor_report.h"

#include <algorithm>

namespace hindsight {

const View* MonitorReport::Find(std::string_view model, std::string_view window,
                                Basis basis) const {
  const auto place = std::ranges::find_if(views, [&](const View& view) {
    const ViewKey& key = view.key;
    return key.selection.model == model && key.window.name == window && key.basis == basis;
  });
  return place == views.end() ? nullptr : &*place;
}

}  // namespace hindsight
