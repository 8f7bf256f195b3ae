#include "daemon/serve/publisher.h"

#include <algorithm>

#include "daemon/http/gzip.h"
#include "lib/report/api.h"
#include "lib/report/scrape.h"

namespace hindsight {
namespace {

constexpr double kFreshShare = 0.1;
constexpr double kRestShare = 0.02;

bool SameMonitors(const Snapshot& a, const Snapshot& b) {
  const auto name = [](const auto& monitor) { return monitor->settings().name; };
  return std::ranges::equal(a.monitors, b.monitors, {}, name, name);
}

uint64_t EventsCounted(const Snapshot& snapshot) {
  uint64_t events = 0;
  for (const auto& monitor : snapshot.monitors) {
    const Ledger& ledger = monitor->ledger();
    events += ledger.predictions.read + ledger.labels.read;
    for (const Loss& loss : ledger.losses) events += 1 + loss.events;
  }
  return events;
}

}  // namespace

Publisher::Publisher() : fresh_(ScrapeFresh, kFreshShare), rest_(ScrapeRest, kRestShare) {}

void Publisher::Publish(const Snapshot& snapshot, const std::set<std::string>& catching_up) {
  auto visible = std::make_shared<Snapshot>(Snapshot{kNever});
  Snapshot hidden{snapshot.as_of};
  for (const auto& monitor : snapshot.monitors) {
    (catching_up.contains(monitor->settings().name) ? hidden : *visible)
        .monitors.push_back(monitor);
  }
  auto counts =
      std::make_shared<Exposition>(hidden.monitors.empty() ? Exposition() : ScrapeCounts(hidden));

  const Edition before = shown().edition;
  if (!visible->monitors.empty()) {
    const auto clock = [](const auto& monitor) { return monitor->as_of(); };
    visible->as_of = std::max(clock(std::ranges::min(visible->monitors, {}, clock)),
                              before.snapshot == nullptr ? kNever : before.snapshot->as_of);
  }
  const bool same = !reloaded_.exchange(false) && before.snapshot != nullptr &&
                    SameMonitors(*before.snapshot, *visible);
  const Edition edition{visible, before.layout + (same ? 0 : 1), EventsCounted(*visible)};
  {
    const std::lock_guard lock(mutex_);
    shown_.edition = edition;
    if (!shown_.whole_since) shown_.whole_since = edition.layout;
    if (!hidden.monitors.empty()) shown_.whole_since.reset();
    shown_.counts = std::move(counts);
  }
  fresh_.Offer(edition);
  rest_.Offer(edition);
}

void Publisher::Withhold() {
  const std::lock_guard lock(mutex_);
  shown_.edition = {nullptr, shown_.edition.layout + 1};
  shown_.withheld_before = shown_.edition.layout;
  shown_.whole_since.reset();
}

void Publisher::SetHealth(Health health) {
  const std::lock_guard lock(mutex_);
  shown_.health = std::move(health);
}

Publisher::Shown Publisher::shown() const {
  const std::lock_guard lock(mutex_);
  return shown_;
}

bool Publisher::ready() const {
  const Shown now = shown();
  return now.whole_since &&
         std::min(fresh_.latest().layout, rest_.latest().layout) >= now.whole_since;
}

absl::Status Publisher::status() const {
  RETURN_IF_ERROR(fresh_.latest().status);
  return rest_.latest().status;
}

HttpResponse Publisher::Answer(const HttpRequest& request) const {
  if (request.path == "/metrics") return Scrape();
  if (request.path == "/healthz") return {200, "ok\n"};
  if (request.path == "/readyz") return Readiness();
  std::shared_ptr<const Snapshot> snapshot = shown().edition.snapshot;
  if (snapshot != nullptr && snapshot->monitors.empty()) snapshot = nullptr;
  // Every model's views of every slice value would not fit in `memory` as plain text.
  Deflater body;
  ApiResponse answer = HandleApi(request.path, request.query, snapshot.get(),
                                 [&](std::string_view piece) { body.Add(piece); });
  if (answer.status != 200)
    return {answer.status, std::move(answer.body), std::move(answer.content_type)};
  return {200, body.Finish(), std::move(answer.content_type), {}, body.plain_bytes()};
}

HttpResponse Publisher::Scrape() const {
  const bool is_ready = ready();
  const Renderer::Rendered fresh = fresh_.latest();
  const Renderer::Rendered rest = rest_.latest();
  const Shown now = shown();
  const Exposition health = now.health.Expose(is_ready);
  // A monitor that has just gone back to catching up still has its counts in the older text.
  const Exposition none;
  const bool may_repeat = fresh.layout != now.edition.layout;
  const auto text_of = [&](const Renderer::Rendered& part) {
    return part.layout < now.withheld_before ? &none : part.text.get();
  };
  return {200,
          Exposition::Join(
              {&health, may_repeat ? &none : now.counts.get(), text_of(fresh), text_of(rest)}),
          std::string(kPrometheusContentType)};
}

HttpResponse Publisher::Readiness() const {
  if (ready()) return {200, "ready\n"};
  return {503, shown().health.WhyNotReady()};
}

}  // namespace hindsight
