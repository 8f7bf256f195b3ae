// The engine's state at one moment: immutable, safe to read on any thread, and all a report sees.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/engine/ledger.h"
#include "lib/window/tally.h"

namespace hindsight {

// Prediction times from <= time < to.
struct Span {
  Time from = kNever;
  Time to = kForever;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const Span&, const Span&) = default;
};

struct SliceValue {
  std::string slice;  // The field path.
  std::string value;  // A DisplayName, `(other)` or `(missing)`.

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const SliceValue&, const SliceValue&) = default;
};

// Which tallies to read.
struct Selection {
  enum class Part { kScores, kFeatures, kPair };

  // A model, `(other)` or `(acting)`. The scores of `(acting)` are every model's strata with
  // Role::kActing, and those with Role::kUnknown so that a reader can see there are some. Its
  // features are those of predictions that said they act or are the champion's, else of all.
  std::string model;
  std::optional<SliceValue> slice;  // Scores only.
  size_t class_index = 0;           // Multiclass scores: this class against the rest.
  Part part = Part::kScores;
  std::string partner;        // kPair: the second model, in the order that `pairs()` gives.
  bool never_of_all = false;  // The features of `(acting)`: none, rather than those of all.

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const Selection&, const Selection&) = default;
};

struct ModelSeen {
  std::string name;
  Time first;  // Of its predictions.
  Time last;
};

class MonitorSnapshot {
 public:
  virtual ~MonitorSnapshot() = default;

  virtual const MonitorSettings& settings() const = 0;
  virtual const Ledger& ledger() const = 0;
  virtual Time as_of() const = 0;

  // Each in order of name. `(other)` and `(missing)` appear once they hold rows; `(acting)` never.
  virtual std::vector<ModelSeen> models() const = 0;
  virtual std::vector<SliceValue> slice_values() const = 0;
  virtual std::vector<std::pair<std::string, std::string>> pairs() const = 0;

  // Calls `visit`, in no set order and perhaps more than once a pane, with the tallies of the panes
  // that start within `span`. They are settled, with Stratum::doubtful up to date.
  //
  // Panes are whole UTC days, or finer within the short windows. Days are kept for two years for
  // unsliced scores, for good within a reference, and otherwise for the horizon plus the longest
  // window or trailing reference. Older rows are in one pane that starts at kNever.
  using Visitor = std::function<void(Span pane, const Tally& tally)>;
  virtual absl::Status Visit(const Selection& selection, Span span, const Visitor& visit) const = 0;

  // The sum of those tallies.
  absl::StatusOr<Tally> Read(const Selection& selection, Span span) const;

  // Of a model, or of any for `(acting)`. kForever if it has no prediction.
  Time FirstSeen(std::string_view model) const;
  // The midnight before which every prediction has all its labels due.
  Time DueBefore() const;

  // The window that ends at `as_of`, widened to the edge of a pane.
  Span Fresh(const Window& window) const;
  // The latest window whose labels are all due. None for windows under a day.
  std::optional<Span> Mature(const Window& window) const;
};

struct Snapshot {
  Time as_of;
  std::vector<std::shared_ptr<const MonitorSnapshot>> monitors;  // In the config's order.
};

}  // namespace hindsight
