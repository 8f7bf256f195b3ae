#include "daemon/setup/guess.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "lib/decode/spellings.h"

namespace hindsight {
namespace {

// Lists of words, each between spaces, the likeliest first.
constexpr std::string_view kLabelNames =
    " label labels truth true actual target y outcome verdict fraud class gold observed default "
    "defaulted churn churned spam chargeback disposition result status ";
constexpr std::string_view kScoreNames =
    " score scores probability probabilities proba prob probs p confidence risk pd yhat hat pred "
    "prediction predictions predicted ";
constexpr std::string_view kTimeNames = " ts timestamp time at date datetime created when day ";
constexpr std::string_view kLabelTimeNames =
    " label labeled labelled outcome resolved reviewed reported decided closed ";
constexpr std::string_view kIdNames = " id uuid guid key ref reference ";

constexpr size_t kMostLabelWords = 256;
constexpr size_t kMostSliceValues = 50;

size_t PlaceInList(std::string_view list, std::string_view word) {
  return list.find(" " + std::string(word) + " ");
}

// `payload.riskScore` gives risk and score; `scores.0` gives scores.
std::vector<std::string> NameTokens(std::string_view path) {
  path = path.substr(0, path.find_last_not_of(".0123456789") + 1);
  std::string spaced;
  char before = ' ';
  for (const char c : path.substr(path.rfind('.') + 1)) {
    if (absl::ascii_isupper(c) && absl::ascii_islower(before)) spaced += ' ';
    spaced += absl::ascii_isalpha(c) ? absl::ascii_tolower(c) : ' ';
    before = c;
  }
  return absl::StrSplit(spaced, ' ', absl::SkipEmpty());
}

// Above zero when the name has a word of the list; more for an early word, and for few others.
double NameMerit(const FieldProfile& field, std::string_view list) {
  // What a change event says of the row's past, or of itself.
  for (const char* part : {".before.", ".schema.", ".source."}) {
    if (absl::StrContains("." + field.path, part)) return 0;
  }
  const std::vector<std::string> tokens = NameTokens(field.path);
  size_t place = list.npos;
  for (const std::string& token : tokens) place = std::min(place, PlaceInList(list, token));
  if (place == list.npos) return 0;
  return 1 - static_cast<double>(place) / list.size() + 0.1 / tokens.size();
}

const FieldProfile* BestField(const StreamProfile& profile, const auto& merit) {
  const auto best = std::ranges::max_element(profile.fields(), {}, merit);
  return best != profile.fields().end() && merit(*best) > 0 ? &*best : nullptr;
}

FieldList FieldsWhere(const StreamProfile& profile, const FieldList& taken, const auto& test) {
  FieldList fields;
  for (const FieldProfile& field : profile.fields()) {
    if (std::ranges::count(taken, &field) == 0 && test(field)) fields.push_back(&field);
  }
  return fields;
}

// Keeps those that pass, unless none does.
void Prefer(FieldList& fields, const auto& test) {
  if (std::ranges::any_of(fields, test)) std::erase_if(fields, std::not_fn(test));
}

bool IsTimeField(const FieldProfile& field) {
  constexpr double kEpochOf1990 = 631e6;
  return field.textual_time() ||
         (field.numeric() && NameMerit(field, kTimeNames) > 0 &&
          (field.Quantile(0.5) > kEpochOf1990 || HoldsSpreadsheetDays(field)));
}

bool CouldBeId(const FieldProfile& field) {
  return field.present > 0 && field.fractions == 0 && !IsTimeField(field) &&
         (NameMerit(field, kIdNames) > 0 || 4 * field.distinct.size() > field.present);
}

}  // namespace

bool HoldsProbabilities(const FieldProfile& field) {
  return field.within_unit_interval() &&
         (NameMerit(field, kScoreNames) > 0 || field.probabilities == field.numbers.size());
}

bool HoldsSpreadsheetDays(const FieldProfile& field) {
  constexpr double kDayOf2000 = 36526;
  constexpr double kDayOf2050 = 54789;
  return field.numeric() && field.Quantile(0) > kDayOf2000 && field.Quantile(1) < kDayOf2050;
}

Envelope GuessEnvelope(const StreamProfile& profile) {
  const auto has = [&](std::string_view path) { return profile.Find(path) != nullptr; };
  const auto has_below = [&](std::string_view prefix) {
    return std::ranges::any_of(profile.fields(), [&](const FieldProfile& field) {
      return field.path.starts_with(prefix);
    });
  };
  if ((has("op") && has_below("after.")) || (has("payload.op") && has_below("payload.after.")))
    return Envelope::kDebezium;
  for (const char* path : {"type", "$header.ce_type"}) {
    if (has(path) && profile.Find(path)->words.contains("org.kubeflow.serving.inference.response"))
      return Envelope::kKserve;
  }
  if (has("outputs.0.shape.0") && has_below("outputs.0.data.")) return Envelope::kKserve;
  return has("specversion") || has("$header.ce_specversion") || has("$header.ce_type")
             ? Envelope::kCloudEvents
             : Envelope::kNone;
}

const FieldProfile* GuessLabelField(const StreamProfile& profile) {
  return BestField(profile, [](const FieldProfile& field) {
    if (field.words.size() > kMostLabelWords || field.fractions > 0 || IsTimeField(field) ||
        NameMerit(field, kScoreNames) > 0 || NameMerit(field, kIdNames) > 0 ||
        NameMerit(field, " source ") > 0) {
      return 0.0;
    }
    return NameMerit(field, kLabelNames);
  });
}

const FieldProfile* GuessModelField(const StreamProfile& profile) {
  return BestField(profile, [](const FieldProfile& field) {
    if (field.present == 0 || field.distinct.size() > kMostLabelWords ||
        NameMerit(field, kScoreNames) > 0 || NameMerit(field, " output decision ") > 0)
      return 0.0;
    const double merit = NameMerit(field, " model ");
    return merit > 0 ? merit + NameMerit(field, " version ") : 0;
  });
}

const FieldProfile* GuessAmountField(const StreamProfile& profile) {
  return BestField(profile, [](const FieldProfile& field) {
    // One amount that cannot be read would cost its prediction.
    const bool sound = field.numeric() && field.numbers.size() + field.nulls == field.present;
    return sound && NameTokens(field.path).size() == 1 ? NameMerit(field, " amount amt ") : 0;
  });
}

const FieldProfile* GuessTimeField(const StreamProfile& profile, const FieldProfile* beside) {
  return BestField(profile, [&](const FieldProfile& field) {
    if (&field == beside || !IsTimeField(field)) return 0.0;
    const double of_label = NameMerit(field, kLabelTimeNames);
    return beside != nullptr ? of_label : (of_label > 0 ? 1 : 3) + NameMerit(field, kTimeNames);
  });
}

std::pair<const FieldProfile*, const FieldProfile*> GuessIdFields(const StreamProfile& predictions,
                                                                  const StreamProfile& labels,
                                                                  const FieldProfile* known) {
  std::pair<const FieldProfile*, const FieldProfile*> best;
  double best_merit = 0;
  const FieldList of_labels = FieldsWhere(labels, {}, CouldBeId);
  for (const FieldProfile* a :
       known != nullptr ? FieldList{known} : FieldsWhere(predictions, {}, CouldBeId)) {
    for (const FieldProfile* b : of_labels) {
      const double shared = std::ranges::count_if(
          b->distinct, [&](uint64_t value) { return a->distinct.contains(value); });
      const double names = NameMerit(*a, kIdNames) + NameMerit(*b, kIdNames) +
                           (NameTokens(a->path) == NameTokens(b->path) ? 1 : 0);
      // An account's id is shared too, but repeats.
      const double merit =
          (4 * shared / b->distinct.size() + names) * a->distinct.size() / a->present;
      if (merit > best_merit) std::tie(best, best_merit) = std::pair(std::pair(a, b), merit);
    }
  }
  return best;
}

FieldList NumericFields(const StreamProfile& profile, const FieldList& taken) {
  return FieldsWhere(profile, taken, [](const FieldProfile& field) {
    return field.numeric() && !IsTimeField(field) && NameMerit(field, kIdNames) == 0;
  });
}

FieldList GuessScoreFields(const StreamProfile& profile, const FieldList& taken) {
  const auto named = [](const FieldProfile* field) { return NameMerit(*field, kScoreNames) > 0; };
  const auto graded = [](const FieldProfile* field) {
    return field->fractions > 0 && HoldsProbabilities(*field);
  };
  FieldList fields = NumericFields(profile, taken);
  std::erase_if(fields, [&](const FieldProfile* field) {
    return (!named(field) && !graded(field)) ||
           NameMerit(*field, " threshold cutoff rate weight ") > 0;
  });
  Prefer(fields,
         [](const FieldProfile* field) { return absl::EqualsIgnoreCase(field->path, "score"); });
  Prefer(fields, named);
  Prefer(fields, graded);
  return fields;
}

FieldList GuessSliceFields(const StreamProfile& profile, const FieldList& taken) {
  return FieldsWhere(profile, taken, [](const FieldProfile& field) {
    const size_t values = field.distinct.size();
    return !field.numeric() && !field.textual_time() && values >= 2 && values <= kMostSliceValues &&
           5 * values <= field.present && NameMerit(field, kLabelNames) == 0 &&
           !field.path.starts_with('$');
  });
}

ClassScores GuessClassScores(const StreamProfile& profile, const FieldProfile& label) {
  ClassScores classes;
  size_t covered = 0;
  for (const FieldProfile* field : NumericFields(profile, {&label})) {
    const std::string& path = field->path;
    for (const auto& [word, count] : label.words) {
      if (!field->within_unit_interval() || !absl::EndsWithIgnoreCase(path, word)) continue;
      const size_t start = path.size() - word.size();
      const bool apart = start == 0 || !absl::ascii_isalnum(path[start - 1]) ||
                         (absl::ascii_isalpha(path[start - 1]) && absl::ascii_isdigit(word[0]) &&
                          NameMerit(*field, kScoreNames) > 0);
      if (!apart) continue;
      const auto same = [&word = word](const auto& other) {
        return NormalWord(other.first) == word;
      };
      if (std::ranges::any_of(classes, same)) return {};
      classes.emplace_back(path.substr(start), field);
      covered += count;
    }
  }
  // A stray word is left to become a reject.
  if (classes.size() < 2 || 100 * covered < 95 * label.present) classes.clear();
  return classes;
}

}  // namespace hindsight
