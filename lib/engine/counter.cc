#include "lib/engine/counter.h"

#include <algorithm>

#include "lib/window/flag_rule.h"
#include "lib/window/row_count.h"

namespace hindsight {
namespace {

using Part = Selection::Part;

// Past this many classes, fine sketches would take more memory than their precision is worth.
constexpr size_t kMostFinelySketchedClasses = 8;

// The standing of a multiclass row in one class's tally, against all the others.
Standing AgainstTheRest(Standing standing, uint32_t class_index, uint32_t predicted) {
  standing.stratum.flagged = class_index == predicted;
  const uint32_t truth =
      static_cast<uint32_t>(standing.verdict) - static_cast<uint32_t>(Verdict::kFirstClass);
  if (standing.stratum.outcome == Outcome::kPositive && truth != class_index) {
    standing.stratum.outcome = Outcome::kNegative;
  }
  return standing;
}

}  // namespace

Counter::Counter(const MonitorSettings& settings, Books& books)
    : settings_(settings), books_(books), scale_(settings.score) {
  NoteFirstDays();
}

void Counter::NoteFirstDays() {
  first_times_.clear();
  for (const Places::Place& model : books_.models.InUse()) first_times_[model.id] = model.first;
}

bool Counter::InReference(uint32_t model, Time day) const {
  const Reference& reference = settings_.reference;
  if (reference.kind == Reference::Kind::kPeriod && day + kDay > reference.from &&
      day < reference.to)
    return true;
  // Whatever the reference, a model can be compared with its own first days.
  const auto first = first_times_.find(model);
  const Duration length =
      reference.kind == Reference::Kind::kFirst ? reference.length : Reference{}.length;
  return first != first_times_.end() && day < first->second + length;
}

Time Counter::Home(const Series& series, Time time) const {
  if (time >= books_.layout.details_from()) return books_.layout.StartOf(time);
  if (time == kNever || series.slice != 0 || series.part == Part::kPair) return kNever;
  const Time day = Floor(time, kDay);
  const bool history = series.part == Part::kScores && day >= books_.layout.history_from();
  return history || InReference(series.model, day) ? day : kNever;
}

void Counter::Regroup(Time fine_since) {
  // Days that already stand alone, and still may, stay as they are.
  const Span unaffected{std::min(books_.layout.details_from(), fine_since), fine_since};
  books_.panes.Regroup([this](const Series& series, Time start) { return Home(series, start); },
                       unaffected);
}

void Counter::CountInSeries(const Record& record, const KeptPrediction& row, uint32_t class_index,
                            const auto& add) {
  Series series{Part::kScores, books_.models.Resolve(row.model_place), 0, 0, class_index};
  const auto update = [&](uint32_t capacity) {
    books_.panes.Update(series, Home(series, row.time), [&](Tally& tally) {
      tally.scores.Reserve(capacity);
      add(tally, series.slice != 0);
    });
  };
  update(row.class_count <= kMostFinelySketchedClasses ? ScoreSketch::kFine : ScoreSketch::kCoarse);

  const std::span<const uint32_t> places = record.SlicePlaces(row);
  for (size_t i = 0; i < places.size(); ++i) {
    const uint32_t slice = books_.epochs[row.epoch].slices[i];
    series.slice = slice + 1;
    series.detail = books_.slices[slice].values.Resolve(places[i]);
    update(ScoreSketch::kCoarse);
  }
}

void Counter::CountRow(const Record& record, const KeptPrediction& row, const Standing& standing,
                       int sign) {
  if (row.class_count == 0) {
    const RowCount count(row, row.score, standing, scale_, sign);
    CountInSeries(record, row, 0, [&](Tally& tally, bool sliced) { count.AddTo(tally, sliced); });
    return;
  }
  const std::span<const double> scores = record.ClassScores(row);
  const uint32_t predicted = PredictedClass(scale_, scores);
  for (uint32_t class_index = 0; class_index < scores.size(); ++class_index) {
    const Standing own = AgainstTheRest(standing, class_index, predicted);
    const RowCount count(row, scores[class_index], own, scale_, sign);
    CountInSeries(record, row, class_index, [&](Tally& tally, bool sliced) {
      count.AddTo(tally, sliced);
      if (own.stratum.outcome == Outcome::kPositive)
        tally.predicted.Add(predicted, own.stratum.column(), sign);
    });
  }
}

void Counter::CountPair(const Record& record, const Contribution& contribution, size_t a, size_t b,
                        int sign) {
  if (record.rows[b].model < record.rows[a].model) std::swap(a, b);
  const KeptPrediction& first = record.rows[a];
  const KeptPrediction& second = record.rows[b];
  const Series series{Part::kPair, books_.models.Resolve(first.model_place), 0,
                      books_.models.Resolve(second.model_place)};
  if (series.model == Places::kOther || series.detail == Places::kOther) return;

  const Stratum stratum = contribution.rows[a].stratum;
  const PairedRow pair{.keys = {scale_.Key(first.score), scale_.Key(second.score)},
                       .scores = {scale_.Oriented(first.score), scale_.Oriented(second.score)},
                       .flagged = {first.flagged, second.flagged},
                       .probability = scale_.probability(),
                       .positive = stratum.outcome == Outcome::kPositive,
                       .column = stratum.column()};
  books_.panes.Update(series, Home(series, std::min(first.time, second.time)),
                      [&](Tally& tally) { tally.pair.Add(pair, sign); });
}

void Counter::Recount(const Record& record, const Contribution& before, const Contribution& after) {
  StreamCounts& labels = books_.ledger.labels;
  labels.late += after.late - before.late;
  labels.unmatched += after.unmatched - before.unmatched;
  labels.read -= after.after_clock - before.after_clock;

  const auto existed = [&](size_t row) { return row < before.rows.size(); };
  const auto unchanged = [&](size_t row) {
    return existed(row) && before.rows[row] == after.rows[row];
  };
  for (size_t b = 0; b < after.rows.size(); ++b) {
    const KeptPrediction& row = record.rows[b];
    if (!unchanged(b)) {
      if (existed(b)) CountRow(record, row, before.rows[b], -1);
      CountRow(record, row, after.rows[b], 1);
    }
    for (size_t a = 0; a < b && row.class_count == 0; ++a) {
      const bool both_challengers = row.challenger && record.rows[a].challenger;
      if (both_challengers || (unchanged(a) && unchanged(b))) continue;
      if (existed(b)) CountPair(record, before, a, b, -1);
      CountPair(record, after, a, b, 1);
    }
  }
}

void Counter::CountFeatures(const KeptPrediction& row, const EventBatch& batch,
                            const Prediction& prediction) {
  const Series series{Part::kFeatures, row.model_place, 0,
                      row.says_acting || (row.champion && !prediction.acting)};
  books_.panes.Update(series, Home(series, row.time),
                      [&](Tally& tally) { tally.features.Add(settings_, batch, prediction); });
}

void Counter::EvictModel(uint32_t place) {
  books_.panes.Rename([&](Series series) -> std::optional<Series> {
    if (series.part == Part::kPair && (series.model == place || series.detail == place))
      return std::nullopt;
    if (series.model == place) series.model = Places::kOther;
    return series;
  });
  auto& others = books_.predictions_by_side[Places::kOther];
  std::ranges::transform(others, books_.predictions_by_side[place], others.begin(), std::plus());
  books_.predictions_by_side.erase(place);
}

void Counter::EvictSliceValue(uint32_t slice, uint32_t place) {
  books_.panes.Rename([&](Series series) {
    if (series.slice == slice + 1 && series.detail == place) series.detail = Places::kOther;
    return series;
  });
}

}  // namespace hindsight
