#include "lib/engine/pane_book.h"

#include <fmt/format.h>

#include <algorithm>

namespace hindsight {
namespace {

// A pane with this many pieces is rewritten as one, within a budget that bounds a checkpoint's
// memory. The most scattered go first.
constexpr size_t kPiecesWorthJoining = 4;
constexpr size_t kJoinBytesPerCheckpoint = 8 << 20;

}  // namespace

PaneBook::Pane& PaneBook::PaneAt(std::vector<Pane>& panes, Time start) {
  if (!panes.empty() && panes.back().start == start) return panes.back();
  const auto place = std::ranges::lower_bound(panes, start, {}, &Pane::start);
  return place != panes.end() && place->start == start ? *place : *panes.insert(place, {start});
}

Tally& PaneBook::Writable(Pane& pane) {
  if (pane.changes == nullptr) {
    pane.changes = std::make_shared<Tally>();
  } else if (pane.settled) {
    // Only settled changes are ever shared with a snapshot.
    pane.changes = std::make_shared<Tally>(*pane.changes);
  }
  pane.settled = false;
  return *pane.changes;
}

void PaneBook::Recount(Pane& pane) {
  const size_t bytes = pane.changes == nullptr ? 0 : pane.changes->memory_bytes();
  unsaved_bytes_ += bytes - std::exchange(pane.changes_bytes, bytes);
}

void PaneBook::Absorb(Pane& into, Pane from) {
  into.pieces.insert(into.pieces.end(), from.pieces.begin(), from.pieces.end());
  if (from.changes == nullptr) return;
  if (into.changes == nullptr) {
    into.changes = std::move(from.changes);
    into.settled = from.settled;
  } else {
    Writable(into).Merge(*from.changes);
  }
  unsaved_bytes_ -= from.changes_bytes;
  Recount(into);
}

void PaneBook::Regroup(const std::function<Time(const Series&, Time)>& home, Span unaffected) {
  std::vector<Pane> moving;
  for (auto& [series, panes] : series_) {
    const auto pull_out = [&, &series = series, &panes = panes](auto begin, auto end) {
      auto kept = begin;
      for (auto pane = begin; pane != end; ++pane) {
        if (const Time start = home(series, pane->start); start != pane->start) {
          moving.emplace_back(std::move(*pane)).start = start;
        } else {
          std::iter_swap(kept++, pane);
        }
      }
      panes.erase(kept, end);
    };
    pull_out(std::ranges::lower_bound(panes, unaffected.to, {}, &Pane::start), panes.end());
    pull_out(panes.begin(), std::ranges::lower_bound(panes, unaffected.from, {}, &Pane::start));
    for (Pane& pane : moving) {
      Pane& into = PaneAt(panes, pane.start);
      Absorb(into, std::move(pane));
    }
    moving.clear();
  }
}

void PaneBook::Rename(const std::function<std::optional<Series>(Series)>& rename) {
  for (const Series& old : series()) {
    const std::optional<Series> renamed = rename(old);
    if (renamed == old) continue;
    auto node = series_.extract(old);
    for (Pane& pane : node.mapped()) {
      if (renamed) {
        Pane& into = PaneAt(series_[*renamed], pane.start);
        Absorb(into, std::move(pane));
      } else {
        dropped_pieces_.insert(dropped_pieces_.end(), pane.pieces.begin(), pane.pieces.end());
        unsaved_bytes_ -= pane.changes_bytes;
      }
    }
  }
}

void PaneBook::Settle() {
  copied_ = true;
  SettleChanges();
}

void PaneBook::SettleChanges() {
  for (auto& [series, panes] : series_) {
    for (Pane& pane : panes) {
      if (std::exchange(pane.settled, true)) continue;
      pane.changes->Settle();
      pane.updates = 0;
      Recount(pane);
    }
  }
}

std::string PaneBook::PieceName(uint64_t piece) const {
  return fmt::format("e/t/{}/{:012x}", monitor_, piece);
}

size_t PaneBook::WritePiece(Pane& pane, const Tally& tally, std::vector<Change>& changes) {
  pane.pieces.push_back(next_piece_++);
  changes.push_back({PieceName(pane.pieces.back()), ToBytes(tally)});
  pane.changes.reset();
  Recount(pane);
  return changes.back().value->size();
}

absl::Status PaneBook::Save(const SavedValues& saved, std::vector<Change>& changes) {
  SettleChanges();
  std::vector<Pane*> wanting;
  for (auto& [series, panes] : series_) {
    for (Pane& pane : panes) {
      if (pane.changes != nullptr || pane.pieces.size() >= kPiecesWorthJoining)
        wanting.push_back(&pane);
    }
  }
  std::ranges::sort(wanting, std::greater(), [](const Pane* pane) { return pane->pieces.size(); });

  size_t joined_bytes = 0;
  for (Pane* pane : wanting) {
    if (pane->pieces.size() >= kPiecesWorthJoining && joined_bytes < kJoinBytesPerCheckpoint) {
      ASSIGN_OR_RETURN(const auto whole, Load(*pane, saved));
      dropped_pieces_.insert(dropped_pieces_.end(), pane->pieces.begin(), pane->pieces.end());
      pane->pieces.clear();
      joined_bytes += WritePiece(*pane, *whole, changes);
    } else if (pane->changes != nullptr) {
      WritePiece(*pane, *pane->changes, changes);
    }
  }
  for (const uint64_t piece : std::exchange(dropped_pieces_, {}))
    changes.push_back({PieceName(piece), std::nullopt});
  return absl::OkStatus();
}

std::vector<Series> PaneBook::series() const {
  std::vector<Series> all;
  all.reserve(series_.size());
  for (const auto& [series, panes] : series_) all.push_back(series);
  return all;
}

std::span<const PaneBook::Pane> PaneBook::PanesIn(const Series& series, Span span) const {
  const auto found = series_.find(series);
  if (found == series_.end() || span.to <= span.from) return {};
  return {std::ranges::lower_bound(found->second, span.from, {}, &Pane::start),
          std::ranges::lower_bound(found->second, span.to, {}, &Pane::start)};
}

absl::StatusOr<std::shared_ptr<const Tally>> PaneBook::Load(const Pane& pane,
                                                            const SavedValues& saved) const {
  if (pane.pieces.empty() && pane.changes != nullptr) return pane.changes;
  auto whole = std::make_shared<Tally>();
  for (const uint64_t piece : pane.pieces) {
    ASSIGN_OR_RETURN(const std::optional<std::string> bytes, saved.Read(PieceName(piece)));
    if (!bytes) return absl::DataLossError("the state has lost the tally " + PieceName(piece));
    if (piece == pane.pieces.front()) {
      RETURN_IF_ERROR(FromBytes(*bytes, *whole));
    } else {
      Tally next;
      RETURN_IF_ERROR(FromBytes(*bytes, next));
      whole->Merge(next);
    }
  }
  if (pane.changes != nullptr) whole->Merge(*pane.changes);
  whole->Settle();
  return whole;
}

}  // namespace hindsight
