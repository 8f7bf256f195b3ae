#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "lib/base/text.h"
#include "lib/decode/mapping.h"
#include "lib/decode/spellings.h"

namespace hindsight {
namespace {

constexpr double kLargestAmount = 1e15;

// A field that says yes or no.
class Switch {
 public:
  Switch() = default;
  Switch(std::string_view key, Slot slot, const Words& true_words)
      : key_(key), slot_(slot), others_are_false_(!true_words.empty()) {
    words_.Add(true_words, true);
    words_.Add({"1", "true", "t"}, true);
    words_.Add({"0", "false", "f"}, false);
  }

  std::optional<bool> Read(const Row& row) const {
    if (row[slot_].absent() || row[slot_].nested()) return std::nullopt;
    const std::optional<bool> word = words_.Find(row[slot_]);
    const std::string_view text = row[slot_].text;
    if (word || !others_are_false_ || (!text.empty() && SpellsNull(text))) return word;
    return false;
  }
  std::string_view key() const { return key_; }
  Slot slot() const { return slot_; }

 private:
  std::string_view key_;
  Slot slot_ = kUnmapped;
  bool others_are_false_ = false;
  WordTable<bool> words_;
};

// Long text is cut, so that a batch stays small, and ends in a hash that keeps it distinct.
Text KeepName(const Value& value, EventBatch& batch) {
  constexpr size_t kLongestKept = 256;
  if (value.absent()) return {};
  TextBuffer buffer;
  const std::string_view text = TextOf(value, buffer);
  if (text.size() <= kLongestKept) return batch.Keep(text);
  return batch.Keep(fmt::format("{}{:016x}", text.substr(0, kLongestKept), StableHash(text)));
}

class PredictionMapping : public Mapping {
 public:
  explicit PredictionMapping(const MonitorSettings& monitor)
      : Mapping(monitor, monitor.predictions, EventKind::kPrediction), monitor_(monitor) {
    using enum MappedField::Role;
    const PredictionStream& stream = monitor.predictions;
    AddScoreFields();
    if (stream.model_scores.empty()) model_ = AddField("model", stream.model);
    decision_ = Switch("decision", AddField("decision", stream.decision, kText, true),
                       stream.decision_values);
    held_ = Switch("held", AddField("held", stream.held), stream.held_values);
    acting_ = Switch("acting", AddField("acting", stream.acting), stream.acting_values);
    action_ = AddField("action", stream.action);
    amount_ = AddField("amount", stream.amount, kNumber);
    entity_ = AddField("entity", stream.entity);
    for (const FieldPath& path : monitor.slices) slices_.push_back(AddField("slices", path));
    for (const Feature& feature : monitor.features) {
      features_.push_back(AddField("features", feature.path, feature.numeric ? kNumber : kText));
    }
  }

 private:
  struct ModelScore {
    std::string_view model;
    Slot slot;
  };

  void AddScoreFields() {
    using enum MappedField::Role;
    const PredictionStream& stream = monitor_.predictions;
    for (const auto& [model, path] : stream.model_scores) {
      model_scores_.push_back({model, AddField("model_scores", path, kNumber, true)});
    }
    for (const FieldPath& path : stream.class_scores) {
      scores_by_name_.push_back(AddField("class_scores", path, kNumber, true));
    }
    if (!model_scores_.empty() || !scores_by_name_.empty()) return;
    score_ = AddField("score", stream.score, kNumber, monitor_.classes.empty());
    for (const std::string& name : monitor_.classes) {
      const size_t place = scores_by_name_.size();
      scores_by_place_.push_back(tree().Add(fmt::format("{}.{}", stream.score, place)));
      scores_by_name_.push_back(tree().Add(fmt::format("{}.{}", stream.score, name)));
    }
  }

  void Finish(const Draft& draft) override {
    if (!model_scores_.empty()) {
      Prediction shared;
      Begin(draft, shared);
      return FinishEachModel(draft, shared);
    }
    // Built in place: copying a struct whose members were just written stalls the processor.
    Prediction& prediction = draft.batch.predictions.emplace_back();
    Begin(draft, prediction);
    prediction.model = KeepName(draft.row[model_], draft.batch);
    if (ReadSwitch(draft, acting_, prediction.acting) &&
        (monitor_.classes.empty() ? ReadScore(draft, draft.row[score_], score_, prediction.score)
                                  : ReadClassScores(draft, prediction)) &&
        ReadDecision(draft, prediction) && ReadContext(draft, prediction)) {
      NoteAccepted(draft);
    } else {
      draft.batch.predictions.pop_back();
    }
  }

  static void Begin(const Draft& draft, Prediction& prediction) {
    prediction.id = draft.key;
    prediction.time = draft.time;
    prediction.audit_rate = draft.audit_rate;
    prediction.origin = draft.origin;
  }

  void FinishEachModel(const Draft& draft, Prediction& shared) {
    const auto lacks = [&](const ModelScore& score) { return IsMissing(draft.row[score.slot]); };
    if (std::ranges::all_of(model_scores_, lacks)) {
      Fail(draft, RejectReason::kMissingScore, model_scores_[0].slot,
           "is missing, as are all the `model_scores`");
      return;
    }
    if (!ReadContext(draft, shared)) return;
    TextBuffer buffer;
    const std::string_view acting_model = TextOf(draft.row[acting_.slot()], buffer);
    for (const ModelScore& score : model_scores_) {
      if (lacks(score)) continue;
      Prediction prediction = shared;
      prediction.model = draft.batch.Keep(score.model);
      if (!acting_model.empty()) prediction.acting = acting_model == score.model;
      // The event's one decision is the acting model's.
      if (ReadScore(draft, draft.row[score.slot], score.slot, prediction.score) &&
          (IsShadowWithThreshold(draft, prediction) || ReadDecision(draft, prediction))) {
        draft.batch.predictions.push_back(prediction);
        NoteAccepted(draft);
      }
    }
  }

  bool ReadScore(const Draft& draft, const Value& value, Slot slot, double& score) {
    const std::optional<double> number = Number(value, slot);
    if (!number && IsMissing(value)) {
      return Fail(draft, RejectReason::kMissingScore, slot, "is missing; `fields.score` names it");
    }
    if (!number) return FailAsNoNumber(draft, RejectReason::kBadScore, slot);
    if (monitor_.score.probability && (*number < 0 || *number > 1)) {
      return Fail(draft, RejectReason::kScoreOutOfRange, slot,
                  "is outside [0, 1]; for scores that are not probabilities set `score.kind: raw`");
    }
    score = *number + 0.0;  // Turns -0 into 0.
    return true;
  }

  bool ReadClassScores(const Draft& draft, Prediction& prediction) {
    std::vector<double>& scores = draft.batch.class_scores;
    prediction.first_class_score = scores.size();
    const Value& whole = draft.row[score_];
    const bool listed = whole.kind == Value::Kind::kText;
    if (listed) SplitList(whole.text);
    const bool by_place =
        whole.kind == Value::Kind::kArray ||
        (whole.absent() && !scores_by_place_.empty() && draft.row[scores_by_name_[0]].absent() &&
         !draft.row[scores_by_place_[0]].absent());
    const size_t classes = monitor_.classes.size();
    const size_t given = listed                              ? list_.size()
                         : whole.kind == Value::Kind::kArray ? whole.integer
                                                             : 0;
    if (given != classes && !whole.absent() && whole.kind != Value::Kind::kObject) {
      return Fail(draft, RejectReason::kBadScore, score_, "does not have one score for each class");
    }
    for (size_t place = 0; place < classes; ++place) {
      const Slot slot = (listed || by_place ? scores_by_place_ : scores_by_name_)[place];
      const Value value = listed ? Value::String(ToStd(list_[place])) : draft.row[slot];
      if (!ReadScore(draft, value, slot, scores.emplace_back())) return false;
    }
    return true;
  }

  // An array in a table's cell: [0.1, 0.9] from JSON, [0.1 0.9] from NumPy, {0.1,0.9} from
  // Postgres.
  void SplitList(std::string_view text) {
    list_.clear();
    for (const absl::string_view item :
         absl::StrSplit(ToAbsl(text), absl::ByAnyChar("[]{}, \n"), absl::SkipEmpty())) {
      list_.push_back(item);
      if (list_.size() > monitor_.classes.size()) return;
    }
  }

  // A model that is known not to act needs no decision, if a threshold can flag for it.
  bool IsShadowWithThreshold(const Draft& draft, const Prediction& prediction) const {
    if (!monitor_.threshold) return false;
    if (prediction.acting) return !*prediction.acting;
    return !monitor_.champion.empty() && prediction.model.size > 0 &&
           draft.batch.View(prediction.model) != monitor_.champion;
  }

  // Leaves `state` empty if the field is missing, and rejects the event if it is unreadable.
  bool ReadSwitch(const Draft& draft, const Switch& field, std::optional<bool>& state) {
    if (draft.row[field.slot()].absent()) return true;
    state = field.Read(draft.row);
    return state.has_value() || IsMissing(draft.row[field.slot()]) ||
           Fail(draft, RejectReason::kBadField, field.slot(),
                fmt::format("is not 1, 0, true or false; list the words for true in `{}_values`",
                            field.key()));
  }

  bool ReadDecision(const Draft& draft, Prediction& prediction) {
    if (decision_.slot() == kUnmapped) return true;
    if (!ReadSwitch(draft, decision_, prediction.decision)) return false;
    if (prediction.decision) return true;
    return IsShadowWithThreshold(draft, prediction) ||
           Fail(draft, RejectReason::kBadField, decision_.slot(),
                "is missing, and it decides the flag");
  }

  // The fields that describe the case rather than one model's view of it.
  bool ReadContext(const Draft& draft, Prediction& prediction) {
    const Row& row = draft.row;
    EventBatch& batch = draft.batch;
    if (!ReadOptionalNumber(draft, amount_, prediction.amount)) return false;
    if (std::abs(prediction.amount) > kLargestAmount) {
      return Fail(draft, RejectReason::kBadField, amount_, "is beyond the largest amount, 1e15");
    }
    if (!ReadSwitch(draft, held_, prediction.held)) return false;
    prediction.action = KeepName(row[action_], batch);
    if (!row[entity_].absent()) {
      TextBuffer buffer;
      const std::string_view entity = TextOf(row[entity_], buffer);
      if (!entity.empty()) prediction.entity = StableHash(entity);
    }
    prediction.first_slice = batch.slices.size();
    for (const Slot slot : slices_) batch.slices.push_back(KeepName(row[slot], batch));
    prediction.first_feature = batch.features.size();
    for (size_t place = 0; place < features_.size(); ++place) {
      ReadFeature(draft, place, batch.features.emplace_back());
    }
    return true;
  }

  void ReadFeature(const Draft& draft, size_t place, FeatureValue& feature) {
    using enum FeatureValue::Kind;
    const Value& value = draft.row[features_[place]];
    if (value.nested()) {
      feature.kind = kWrongType;
    } else if (!monitor_.features[place].numeric) {
      feature.category = KeepName(value, draft.batch);
      feature.kind = feature.category.size > 0 ? kCategory : kMissing;
    } else if (const std::optional<double> number = Number(value, features_[place])) {
      feature.kind = kNumber;
      feature.number = *number;
    } else {
      feature.kind = IsMissing(value) ? kMissing : kWrongType;
    }
  }

  const MonitorSettings& monitor_;
  Slot score_ = kUnmapped;
  std::vector<ModelScore> model_scores_;
  std::vector<Slot> scores_by_place_;
  std::vector<Slot> scores_by_name_;
  std::vector<absl::string_view> list_;
  Slot model_ = kUnmapped;
  Switch decision_;
  Switch held_;
  Switch acting_;
  Slot action_ = kUnmapped;
  Slot amount_ = kUnmapped;
  Slot entity_ = kUnmapped;
  std::vector<Slot> slices_;
  std::vector<Slot> features_;
};

}  // namespace

std::unique_ptr<Mapping> MakePredictionMapping(const MonitorSettings& monitor) {
  return std::make_unique<PredictionMapping>(monitor);
}

}  // namespace hindsight
