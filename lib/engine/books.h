#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "lib/engine/ledger.h"
#include "lib/engine/pane_book.h"
#include "lib/join/contribution.h"
#include "lib/window/pane_layout.h"
#include "lib/window/places.h"

namespace hindsight {

struct SliceBook {
  std::string path;
  Places values;

  static void Members(auto& self, auto& archive) { archive(self.path, self.values); }
};

// One monitor's state apart from its rows. A checkpoint saves it, and a snapshot is a copy of it.
struct Books {
  explicit Books(uint32_t monitor) : panes(monitor) {}

  Ledger ledger;
  Places models;
  std::vector<SliceBook> slices;  // By id: every slice that was ever configured.
  std::map<uint32_t, std::array<int64_t, kSideCount>> predictions_by_side;  // By model place.
  std::vector<Epoch> epochs;
  std::vector<Time> epoch_newest;                 // The latest prediction read under each.
  std::map<std::string, std::string> definition;  // The config keys that shape the counts.
  PaneLayout layout;
  PaneBook panes;

  static void Members(auto& self, auto& archive) {
    archive(self.ledger, self.models, self.slices, self.predictions_by_side, self.epochs,
            self.epoch_newest, self.definition, self.layout, self.panes);
  }
};

}  // namespace hindsight
