// Structs that a store keeps under their own `kName`.
#pragma once

#include <string>

#include "lib/base/bytes.h"
#include "lib/engine/store.h"

namespace hindsight {

// The default one where none is saved.
template <typename T>
absl::StatusOr<T> LoadNamed(const SavedValues& saved) {
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, saved.Read(T::kName));
  T value;
  if (bytes) RETURN_IF_ERROR(FromBytes(*bytes, value));
  return value;
}

template <typename T>
Change ChangeOf(const T& value) {
  return {std::string(T::kName), ToBytes(value)};
}

}  // namespace hindsight
