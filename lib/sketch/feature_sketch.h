#pragma once

#include <cstdint>
#include <string>

#include "lib/sketch/category_sketch.h"
#include "lib/sketch/number_sketch.h"

namespace hindsight {

// All that is kept of one feature.
struct FeatureSketch {
  std::string path;
  bool numeric = true;
  int64_t missing = 0;
  int64_t wrong_type = 0;
  NumberSketch numbers;
  CategorySketch categories;

  static void Members(auto& self, auto& archive) {
    archive(self.path, self.numeric, self.missing, self.wrong_type, self.numbers, self.categories);
  }
};

}  // namespace hindsight
