// The few distribution functions that the tests need. Arguments out of range give NaN.
#pragma once

namespace hindsight {

struct ChiSquaredTest {
  double statistic = 0;
  double degrees_of_freedom = 0;
  double p = 1;
};

double NormalQuantile(double probability);
double StudentQuantile(double degrees_of_freedom, double probability);
double BetaQuantile(double a, double b, double probability);

// P(|Z| >= |z|).
double TwoSidedP(double z);
double ChiSquaredTail(double statistic, double degrees_of_freedom);
// The exact two-sided sign test of `up` against `down`.
double SignTestP(double up, double down);
// Fisher's exact test, one-sided: the chance of `a` or fewer in the table (a b; c d) with these
// margins. All four are whole numbers.
double FisherLowerTail(double a, double b, double c, double d);

}  // namespace hindsight
