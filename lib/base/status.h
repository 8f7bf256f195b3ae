// Whatever the outside world can cause is a Status. InvalidArgument means wrong usage or config
// (exit status 2); every other code is a failure at run time (exit status 1).
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <utility>

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

#define HINDSIGHT_PASTE_AGAIN(a, b) a##b
#define HINDSIGHT_PASTE(a, b) HINDSIGHT_PASTE_AGAIN(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)              \
  auto HINDSIGHT_PASTE(result_, __LINE__) = (expression); \
  if (!HINDSIGHT_PASTE(result_, __LINE__).ok())           \
    return HINDSIGHT_PASTE(result_, __LINE__).status();   \
  target = *std::move(HINDSIGHT_PASTE(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
