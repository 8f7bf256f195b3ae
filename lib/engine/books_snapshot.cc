#include "lib/engine/books_snapshot.h"

#include <algorithm>

#include "lib/base/text.h"

namespace hindsight {
namespace {

class BooksSnapshot : public MonitorSnapshot {
 public:
  BooksSnapshot(Books books, std::shared_ptr<const MonitorSettings> settings, Time as_of,
                std::shared_ptr<const SavedValues> saved)
      : books_(std::move(books)),
        settings_(std::move(settings)),
        as_of_(as_of),
        saved_(std::move(saved)),
        models_(books_.models.InUse()) {
    for (const Places::Place& model : models_) {
      const auto& by_side = books_.predictions_by_side[model.id];
      for (size_t side = 0; side < books_.ledger.sides.size(); ++side) {
        if (by_side[side] > 0)
          books_.ledger.predictions_by_action[model.name][books_.ledger.sides[side]] =
              by_side[side];
      }
    }
    for (const uint32_t slice : books_.epochs.back().slices) {
      for (const Places::Place& value : books_.slices[slice].values.InUse()) {
        slice_places_[{books_.slices[slice].path, value.name}] = {slice + 1, value.id};
      }
    }
    SortSides();
  }

  const MonitorSettings& settings() const override { return *settings_; }
  const Ledger& ledger() const override { return books_.ledger; }
  Time as_of() const override { return as_of_; }

  std::vector<ModelSeen> models() const override {
    std::vector<ModelSeen> seen;
    seen.reserve(models_.size());
    for (const Places::Place& model : models_)
      seen.push_back({model.name, model.first, model.last});
    return seen;
  }

  std::vector<SliceValue> slice_values() const override {
    std::vector<SliceValue> values;
    values.reserve(slice_places_.size());
    for (const auto& [value, place] : slice_places_) values.push_back(value);
    return values;
  }

  std::vector<std::pair<std::string, std::string>> pairs() const override {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const Places::Place& first : models_) {
      for (const Places::Place& second : models_) {
        if (HasRows({Selection::Part::kPair, first.id, 0, second.id}, {}))
          pairs.emplace_back(first.name, second.name);
      }
    }
    return pairs;
  }

  absl::Status Visit(const Selection& selection, Span span, const Visitor& visit) const override {
    const bool acting_only =
        selection.model == kActingName && selection.part == Selection::Part::kScores;
    for (const Series& series : SeriesOf(selection, span)) {
      for (const PaneBook::Pane& pane : books_.panes.PanesIn(series, span)) {
        ASSIGN_OR_RETURN(const auto tally, books_.panes.Load(pane, *saved_));
        VisitAsRead(SpanOf(series, pane.start), *tally, acting_only, visit);
      }
    }
    return absl::OkStatus();
  }

 private:
  // Sides are numbered as first seen. Readers get them by name, so that no sum's order, and so no
  // rounding, depends on the order of events.
  void SortSides() {
    std::vector<std::string>& sides = books_.ledger.sides;
    const std::vector<std::string> as_seen = sides;
    std::sort(sides.begin() + 1, sides.end());
    for (size_t side = 0; side < sides.size(); ++side)
      sorted_side_[side] = std::ranges::find(sides, as_seen[side]) - sides.begin();
  }

  bool HasRows(const Series& series, Span span) const {
    return !books_.panes.PanesIn(series, span).empty();
  }

  std::vector<Series> SeriesOf(const Selection& selection, Span span) const {
    Series series{.part = selection.part,
                  .class_index = static_cast<uint32_t>(selection.class_index)};
    if (selection.slice) {
      const auto place = slice_places_.find(*selection.slice);
      if (place == slice_places_.end()) return {};
      std::tie(series.slice, series.detail) = place->second;
    }
    if (selection.part == Selection::Part::kPair) {
      const auto partner = std::ranges::find(models_, selection.partner, &Places::Place::name);
      if (partner == models_.end()) return {};
      series.detail = partner->id;
    }
    std::vector<Series> all;
    for (const Places::Place& model : models_) {
      series.model = model.id;
      if (selection.model == kActingName || selection.model == model.name) all.push_back(series);
    }
    if (selection.part != Selection::Part::kFeatures) return all;

    std::vector<Series> claiming = all;
    for (Series& one : claiming) one.detail = 1;
    const bool any_claims =
        std::ranges::any_of(claiming, [&](const Series& one) { return HasRows(one, span); });
    if (selection.model != kActingName || !(any_claims || selection.never_of_all))
      claiming.insert(claiming.end(), all.begin(), all.end());
    return claiming;
  }

  Span SpanOf(const Series& series, Time start) const {
    if (start != kNever) return {start, books_.layout.EndOf(start)};
    const bool history = series.part == Selection::Part::kScores && series.slice == 0;
    return {kNever, history ? books_.layout.history_from() : books_.layout.details_from()};
  }

  // Whether all of a pane's rows are doubtful, or none. Empty where each row's own mark is right.
  std::optional<bool> Doubt(Span pane) const {
    for (const Loss& loss : books_.ledger.losses) {
      if (loss.kind == EventKind::kLabel &&
          loss.Touches(pane.from, pane.to, settings_->labels.horizon))
        return true;
    }
    const Time complete_from = books_.epochs.back().complete_from;
    const auto agrees = [&](const Epoch& epoch) { return epoch.complete_from == complete_from; };
    if (std::ranges::all_of(books_.epochs, agrees)) return std::nullopt;
    return pane.from < complete_from;
  }

  void VisitAsRead(Span pane, const Tally& tally, bool acting_only, const Visitor& visit) const {
    const std::optional<bool> doubt = Doubt(pane);
    const auto as_read = [&](Stratum stratum) -> std::optional<Stratum> {
      if (acting_only && stratum.role == Role::kShadow) return std::nullopt;
      stratum.side = sorted_side_[stratum.side];
      if (doubt) stratum.doubtful = *doubt;
      return stratum;
    };
    const auto stays = [&](const StratumSums::Entry& entry) {
      return as_read(Stratum::Of(entry.column)) == Stratum::Of(entry.column);
    };
    const auto goes = [&](const StratumSums::Entry& entry) {
      return !as_read(Stratum::Of(entry.column));
    };
    const auto strata = tally.sums.entries();
    if (!strata.empty() && std::ranges::all_of(strata, goes)) return;
    const bool plain = !doubt && std::is_sorted(sorted_side_.begin(),
                                                sorted_side_.begin() + books_.ledger.sides.size());
    if (strata.empty() ? plain : std::ranges::all_of(strata, stays)) return visit(pane, tally);
    Tally mapped = tally;
    mapped.MapStrata(as_read);
    visit(pane, mapped);
  }

  Books books_;
  std::shared_ptr<const MonitorSettings> settings_;
  Time as_of_;
  std::shared_ptr<const SavedValues> saved_;
  std::vector<Places::Place> models_;
  std::map<SliceValue, std::pair<uint32_t, uint32_t>> slice_places_;  // Series::slice and detail.
  std::array<uint16_t, kSideCount> sorted_side_{};
};

}  // namespace

std::shared_ptr<const MonitorSnapshot> SnapshotOf(Books books,
                                                  std::shared_ptr<const MonitorSettings> settings,
                                                  Time as_of,
                                                  std::shared_ptr<const SavedValues> saved) {
  return std::make_shared<BooksSnapshot>(std::move(books), std::move(settings), as_of,
                                         std::move(saved));
}

}  // namespace hindsight
