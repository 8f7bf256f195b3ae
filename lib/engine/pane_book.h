#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "lib/engine/snapshot.h"
#include "lib/engine/store.h"
#include "lib/window/tally.h"

namespace hindsight {

// What a run of tallies through time is of.
struct Series {
  Selection::Part part = Selection::Part::kScores;
  uint32_t model = 0;  // Its place.
  uint32_t slice = 0;  // One more than the slice's id, or 0 for all rows.
  uint32_t detail =
      0;  // A slice value's or partner's place. Features: whether the model claims to act.
  uint32_t class_index = 0;

  friend auto operator<=>(const Series&, const Series&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Series& s) {
    return Hash::combine(
        std::move(hash), uint64_t{s.model} << 32 | s.detail,
        uint64_t{s.slice} << 32 | s.class_index << 2 | static_cast<uint32_t>(s.part));
  }
  static void Members(auto& self, auto& archive) {
    archive(self.part, self.model, self.slice, self.detail, self.class_index);
  }
};

// One monitor's tallies, by series and pane.
//
// A pane's tally is the sum of its saved pieces and of the changes since the last checkpoint. Only
// the changes are in memory, so revising a cold pane reads nothing, and neither does merging panes.
// A copy of the book shares the changes until they are next written to.
class PaneBook {
 public:
  struct Pane {
    Time start;
    absl::InlinedVector<uint64_t, 2> pieces;  // Serial numbers. A piece is written once.
    std::shared_ptr<Tally> changes;
    size_t changes_bytes = 0;
    uint32_t updates = 0;  // Since the changes were last settled.
    bool settled = true;

    static void Members(auto& self, auto& archive) { archive(self.start, self.pieces); }
  };

  explicit PaneBook(uint32_t monitor) : monitor_(monitor) {}

  void Update(const Series& series, Time start, const auto& change) {
    Pane& pane = PaneAt(series_[series], start);
    change(pane.settled ? Writable(pane) : *pane.changes);
    // Measuring a tally costs more than adding to it, and its vectors grow by doubling.
    const uint32_t count = pane.updates++;
    if (count % 64 == 0 || (count & (count - 1)) == 0) Recount(pane);
  }

  // Merges each pane into the one that `home` now gives for its start.
  void Regroup(const std::function<Time(const Series&, Time)>& home, Span unaffected);
  // Merges each series into the one that `rename` gives, or drops it.
  void Rename(const std::function<std::optional<Series>(Series)>& rename);

  void Settle();  // Call before copying the book.
  // Turns the changes into pieces, adding what to write and delete to `changes`.
  absl::Status Save(const SavedValues& saved, std::vector<Change>& changes);
  // Twice the changes once the book is being copied: a report may hold the last lot after they are
  // saved, while the next gathers.
  size_t unsaved_bytes() const { return (copied_ ? 2 : 1) * unsaved_bytes_; }

  std::vector<Series> series() const;
  std::span<const Pane> PanesIn(const Series& series, Span span) const;
  // Only after Settle.
  absl::StatusOr<std::shared_ptr<const Tally>> Load(const Pane& pane,
                                                    const SavedValues& saved) const;

  static void Members(auto& self, auto& archive) { archive(self.series_, self.next_piece_); }

 private:
  static Pane& PaneAt(std::vector<Pane>& panes, Time start);
  static Tally& Writable(Pane& pane);
  void SettleChanges();
  void Recount(Pane& pane);
  void Absorb(Pane& into, Pane from);
  std::string PieceName(uint64_t piece) const;
  size_t WritePiece(Pane& pane, const Tally& tally, std::vector<Change>& changes);

  uint32_t monitor_;
  absl::flat_hash_map<Series, std::vector<Pane>> series_;  // Panes by start.
  uint64_t next_piece_ = 0;
  std::vector<uint64_t> dropped_pieces_;
  size_t unsaved_bytes_ = 0;
  bool copied_ = false;
};

}  // namespace hindsight
