// Any statistic of a table, held to what the labels can support.
#pragma once

#include <functional>
#include <string_view>

#include "lib/maturity/weigh.h"
#include "lib/stats/curves.h"

namespace hindsight {

// Why a figure that needs these rows cannot be had. Empty if it can.
std::string_view WhyUnknown(const Weighed& weighed, Needs needs = Needs::kAll);

// Absent where a side that it needs is thin, and widened over the ranges that the user states.
Estimate Judge(const Weighed& weighed, const std::function<Estimate(const Table&)>& statistic,
               Needs needs = Needs::kAll);

// Raises the variances of the cells until their own intervals of precision and recall are as wide
// as these, so that what follows from the table also carries the doubt of labels still to come.
void MatchIntervals(const Estimate& precision, const Estimate& recall, Table& table);

// What one way of flagging rows would do.
struct OperatingPoint {
  CutOff cut_off;
  bool cells_known = false;
  Estimate precision;
  Estimate recall;
  Estimate specificity;
};

OperatingPoint Operate(const Weighed& weighed, const std::function<CutOff(const Table&)>& cut);

// The flags as they were given.
CutOff AsFlagged(const Table& table);

// Between oriented scores and scores as they are sent, so that the cut-off flags the same rows.
double SentThreshold(const ScoreSettings& score, double oriented);

// The config's `costs`, by cell.
std::optional<Cells> CellCosts(const MonitorSettings& settings);

}  // namespace hindsight
