#include "lib/sketch/co_moments.h"

#include <algorithm>
#include <utility>

namespace hindsight {
namespace {

void AddWrapping(Int128 term, Int128& sum) {
  sum = static_cast<Int128>(static_cast<Uint128>(sum) + static_cast<Uint128>(term));
}

size_t PairsAmong(size_t features) { return features * (features - 1) / 2; }

double CentredProduct(Int128 xy, Int128 x, Int128 y, int64_t rows) {
  // Shift both by the whole part of their means in integers; the rest is too small to cancel.
  const Int128 rest_x = x % rows;
  const Int128 rest_y = y % rows;
  const Uint128 shifted = static_cast<Uint128>(xy) -
                          static_cast<Uint128>(x / rows) * static_cast<Uint128>(y) -
                          static_cast<Uint128>(y / rows) * static_cast<Uint128>(rest_x);
  const auto n = static_cast<double>(rows);
  return static_cast<double>(static_cast<Int128>(shifted)) / n -
         static_cast<double>(rest_x) / n * static_cast<double>(rest_y) / n;
}

}  // namespace

CrossSums& CrossSums::operator+=(const CrossSums& other) {
  rows += other.rows;
  for (const auto sum :
       {&CrossSums::x, &CrossSums::y, &CrossSums::xx, &CrossSums::yy, &CrossSums::xy}) {
    AddWrapping(other.*sum, this->*sum);
  }
  return *this;
}

CrossSums::Centred CrossSums::Centre() const {
  return {CentredProduct(xx, x, x, rows), CentredProduct(yy, y, y, rows),
          CentredProduct(xy, x, y, rows)};
}

void CoMoments::Powers::Add(int64_t value) { Merge({1, value, Int128{value} * value}); }

void CoMoments::Powers::Merge(const Powers& other) {
  rows += other.rows;
  AddWrapping(other.sum, sum);
  AddWrapping(other.squares, squares);
}

CoMoments::CoMoments(std::vector<std::string> paths)
    : paths_(std::move(paths)),
      powers_(paths_.size() * paths_.size()),
      products_(PairsAmong(paths_.size())) {}

void CoMoments::Add(const Row& row) {
  const size_t size = paths_.size();
  for (size_t i = 0; i < size; ++i) {
    if ((row.absent >> i & 1) != 0) continue;
    const int64_t value = row.values[i];
    powers_[i * size + i].Add(value);
    for (uint32_t left = row.absent; left != 0; left &= left - 1) {
      powers_[i * size + std::countr_zero(left)].Add(value);
    }
    Int128* products = products_.data() + PairsAmong(i);
    for (size_t j = 0; j < i; ++j) AddWrapping(Int128{value} * row.values[j], products[j]);
  }
}

void CoMoments::Merge(const CoMoments& other) {
  for (size_t i = 0; i < powers_.size(); ++i) powers_[i].Merge(other.powers_[i]);
  for (size_t i = 0; i < products_.size(); ++i) AddWrapping(other.products_[i], products_[i]);
}

CoMoments::Powers CoMoments::Beside(size_t i, size_t j) const {
  Powers powers = powers_[i * paths_.size() + i];
  const Powers& without = powers_[i * paths_.size() + j];
  powers.Merge({-without.rows, -without.sum, -without.squares});
  return powers;
}

CrossSums CoMoments::Pair(const std::string& x, const std::string& y) const {
  const size_t i = std::ranges::find(paths_, x) - paths_.begin();
  const size_t j = std::ranges::find(paths_, y) - paths_.begin();
  if (i == j || std::max(i, j) == paths_.size()) return {};
  const Powers of_x = Beside(i, j);
  const Powers of_y = Beside(j, i);
  return {.rows = of_x.rows,
          .x = of_x.sum,
          .y = of_y.sum,
          .xx = of_x.squares,
          .yy = of_y.squares,
          .xy = products_[PairsAmong(std::max(i, j)) + std::min(i, j)]};
}

size_t CoMoments::memory_bytes() const {
  return paths_.size() * sizeof(std::string) + powers_.size() * sizeof(Powers) +
         products_.size() * sizeof(Int128);
}

void CoMoments::Members(const CoMoments& self, ByteWriter& writer) {
  writer(self.paths_, self.powers_, self.products_);
}

void CoMoments::Members(CoMoments& self, ByteReader& reader) {
  reader(self.paths_, self.powers_, self.products_);
  const size_t size = self.paths_.size();
  reader.Require(size <= kMostFeatures && self.powers_.size() == size * size &&
                 self.products_.size() == PairsAmong(size));
}

}  // namespace hindsight
