// The read-only API and the page, apart from any transport.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "lib/engine/snapshot.h"
#include "lib/report/routes/query.h"

namespace hindsight {

class Reading;

struct ApiResponse {
  int status = 200;
  std::string content_type;
  std::string body;
};

// Answers `/` and every path under `/api/`; any other is a 404. With no snapshot, as while the
// daemon catches up, whatever needs one is a 503. Safe to call on several threads.
//
// With a `sink`, the body of a 200 goes there instead. After a failure, discard what it has had.
// `kept` is as in Reading::Of.
ApiResponse HandleApi(std::string_view path, const Query& query, const Snapshot* snapshot,
                      const std::function<void(std::string_view)>& sink = nullptr,
                      std::shared_ptr<Reading>* kept = nullptr);

}  // namespace hindsight
