// The engine on its store, and the bookmarks that are saved with it. Not thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "daemon/host/clocks.h"
#include "daemon/serve/bookmarks.h"
#include "daemon/serve/event_sink.h"
#include "daemon/store/memory_budget.h"
#include "lib/engine/engine.h"

namespace hindsight {

class Keeper : public EventSink {
 public:
  static absl::StatusOr<std::unique_ptr<Keeper>> Open(std::vector<MonitorSettings> monitors,
                                                      std::unique_ptr<Store> store);

  absl::Status Apply(size_t monitor, const EventBatch& batch) override;
  std::span<const Reject> excess() const override { return excess_; }
  bool full() const override { return budget_ && budget_->Full(engine_->unsaved_bytes()); }
  absl::Status SaveForRoom() override { return Save(); }
  absl::Status NoteLoss(size_t monitor, Loss loss) override;
  absl::Status NoteTrimmed(size_t monitor, const Trimmed& trimmed) override;

  // Until this is called it is never full.
  void KeepTo(const MemoryBudget& budget) { budget_ = budget; }
  bool SaveDue() const;
  absl::Status Save();

  Engine& engine() { return *engine_; }
  Bookmarks& bookmarks() { return bookmarks_; }

 private:
  std::unique_ptr<Store> store_;
  std::unique_ptr<Engine> engine_;
  std::optional<MemoryBudget> budget_;
  Bookmarks bookmarks_;
  std::vector<Reject> excess_;
  Tick saved_at_ = TickNow();
  std::string saved_bookmarks_;
};

}  // namespace hindsight
