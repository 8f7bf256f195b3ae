#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <utility>

#include "lib/base/status.h"

namespace hindsight {

// Fails the test at once, from any function, unless all went well.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace hindsight
