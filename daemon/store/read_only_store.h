#pragma once

#include <memory>

#include "lib/engine/memory_store.h"

namespace hindsight {

// Saved values and no rows, for an engine that is opened only to take snapshots.
class ReadOnlyStore : public MemoryStore {
 public:
  explicit ReadOnlyStore(std::shared_ptr<const SavedValues> values = {})
      : shown_(std::move(values)) {}

  void Show(std::shared_ptr<const SavedValues> values) { shown_ = std::move(values); }
  std::shared_ptr<const SavedValues> saved() const override { return shown_; }

 private:
  std::shared_ptr<const SavedValues> shown_;
};

}  // namespace hindsight
