// Which field is which, going by names and values. Each gives null, or nothing, for no idea.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "daemon/setup/profile.h"

namespace hindsight {

using FieldList = std::vector<const FieldProfile*>;

// From a profile that was taken with the envelope left on.
Envelope GuessEnvelope(const StreamProfile& profile);

const FieldProfile* GuessLabelField(const StreamProfile& profile);
const FieldProfile* GuessModelField(const StreamProfile& profile);
const FieldProfile* GuessAmountField(const StreamProfile& profile);
// `beside` is the prediction's time, when looking for the label's in the same table.
const FieldProfile* GuessTimeField(const StreamProfile& profile,
                                   const FieldProfile* beside = nullptr);
// A stray value outside [0, 1] is forgiven only in a field that is named like a score.
bool HoldsProbabilities(const FieldProfile& field);
bool HoldsSpreadsheetDays(const FieldProfile& field);

// Of the predictions and of the labels: the two that share the most values. `known` is the
// predictions' own, once that is settled.
std::pair<const FieldProfile*, const FieldProfile*> GuessIdFields(
    const StreamProfile& predictions, const StreamProfile& labels,
    const FieldProfile* known = nullptr);

// `taken` are the fields that already have a use.
FieldList GuessScoreFields(const StreamProfile& profile, const FieldList& taken);
FieldList GuessSliceFields(const StreamProfile& profile, const FieldList& taken);
FieldList NumericFields(const StreamProfile& profile, const FieldList& taken);

using ClassScores = std::vector<std::pair<std::string, const FieldProfile*>>;
// A score for each of the label's words, such as p_cat and p_dog, with the word as they spell it.
ClassScores GuessClassScores(const StreamProfile& profile, const FieldProfile& label);

}  // namespace hindsight
