// Where the engine keeps what does not fit in memory. All values are opaque bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/base/time.h"
#include "lib/event/row_key.h"

namespace hindsight {

// The named values (ledgers, tallies, offsets) as one commit left them. Thread-safe, and unchanged
// by later commits.
class SavedValues {
 public:
  virtual ~SavedValues() = default;
  virtual absl::StatusOr<std::optional<std::string>> Read(std::string_view name) const = 0;
};

struct Change {
  std::string name;
  std::optional<std::string> value;  // None: delete.
};

// What a store needs to know of a row to give its space back: see StampOf in lib/join/stamp.h.
struct Expiry {
  uint32_t monitor = 0;
  Time before;  // The monitor's rows stamped earlier will never be read again.
};

// Not thread-safe: the thread that drives the engine owns it.
class Store {
 public:
  virtual ~Store() = default;

  // Readies these rows, so that Get and Put of them neither fail nor wait until the next Commit.
  virtual absl::Status Fetch(std::span<const RowKey> keys) = 0;
  // Empty when there is no such row. Valid until the next Put.
  virtual std::string_view Get(const RowKey& key) = 0;
  virtual void Put(const RowKey& key, std::string_view record) = 0;

  // Saves the rows put since the last commit together with `changes`: all of it, or none.
  // Names are distinct. `expiries` take effect only once that has happened.
  virtual absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) = 0;
  virtual std::shared_ptr<const SavedValues> saved() const = 0;

  // Memory held by rows that a commit would release.
  virtual size_t unsaved_bytes() const = 0;
};

}  // namespace hindsight
