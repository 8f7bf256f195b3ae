// Answers HTTP requests from the latest snapshot. A scrape never waits for ingest, nor ingest for
// a scrape: its text is rendered ahead. Thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "daemon/http/message.h"
#include "daemon/serve/health.h"
#include "daemon/serve/renderer.h"

namespace hindsight {

class Publisher {
 public:
  Publisher();

  // Of the monitors in `catching_up` only the counts of events are shown, so that a backfill
  // neither draws last month's figures at today's date nor fires alerts.
  void Publish(const Snapshot& snapshot, const std::set<std::string>& catching_up);
  // No figure is served, and the daemon is not ready, until the next Publish.
  void Withhold();
  // The next snapshot has other settings, so it is rendered at once.
  void NoteReload() { reloaded_ = true; }
  void SetHealth(Health health);

  HttpResponse Answer(const HttpRequest& request) const;

  // Every monitor has caught up, and its figures are in the scrape.
  bool ready() const;
  // A failure to render, which means that the state cannot be read.
  absl::Status status() const;

 private:
  struct Shown {
    Edition edition;
    // The first layout with every monitor. A later change of settings leaves the daemon ready.
    std::optional<uint64_t> whole_since;
    std::shared_ptr<const Exposition> counts = std::make_shared<Exposition>();  // Of the others.
    uint64_t withheld_before = 0;                                               // A layout.
    Health health;
  };

  Shown shown() const;
  HttpResponse Scrape() const;
  HttpResponse Readiness() const;

  mutable std::mutex mutex_;
  Shown shown_;  // Guarded by `mutex_`.
  std::atomic<bool> reloaded_;
  Renderer fresh_;
  Renderer rest_;
};

}  // namespace hindsight
