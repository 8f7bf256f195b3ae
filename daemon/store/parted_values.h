// Named values in parts that each fit a Kafka record. A part of full size is followed by another,
// unless the value ends there; so a short value is its own only part, under its own name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/engine/store.h"

namespace hindsight {

inline constexpr size_t kValuePartBytes = 4 << 20;

// Adds what `change` means for the parts. `parts` holds those saved so far.
absl::Status SplitIntoParts(Change change, const SavedValues& parts, std::vector<Change>& changes);

// The whole values, of the parts whose names start with `prefix`.
std::shared_ptr<const SavedValues> JoinParts(std::shared_ptr<const SavedValues> parts,
                                             std::string prefix = "");

}  // namespace hindsight
