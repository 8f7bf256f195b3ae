// Seeded runs of writes that any store can play, and what a store holds afterwards.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "daemon/store/disk_store.h"
#include "lib/engine/memory_store.h"
#include "lib/join/stamp.h"
#include "tests/store/simulated_disk.h"
#include "tests/support/status.h"

namespace hindsight {

inline RowKey KeyNumber(uint64_t number) { return MakeRowKey(7, std::to_string(number)); }

inline std::string StampedRecord(uint32_t monitor, Time time, const std::string& rest) {
  return ToBytes(Stamp{monitor, time}) + rest;
}

using Holdings = std::map<std::string, std::string>;

struct Script {
  uint64_t seed = 0;
  uint64_t ids = 300;
  uint64_t most_puts = 150;  // In a step.
  uint64_t names = 6;

  // Appends to some rows, so that a stale read shows later too; then commits.
  absl::Status Play(int step, Store& store) const {
    std::mt19937_64 random(seed * 1000 + step);
    std::vector<RowKey> keys(random() % 4 == 0 ? random() % 3 : random() % most_puts);
    for (RowKey& key : keys) key = KeyNumber(random() % ids);
    RETURN_IF_ERROR(store.Fetch(keys));
    for (const RowKey& key : keys) {
      std::string record(store.Get(key));
      if (record.empty()) record = StampedRecord(0, Time(step * kDay), "");
      store.Put(key, record.append(random() % 9, static_cast<char>(random())));
    }
    std::vector<Change> changes;
    for (uint64_t name = names - 1; name > 0; --name) {
      if (random() % 2 == 0) continue;
      changes.push_back({std::to_string(name), std::string(random() % 200, 'a' + step % 26)});
      if (random() % 4 == 0) changes.back().value.reset();
    }
    changes.push_back({"0", std::to_string(step + 1)});
    return store.Commit(std::move(changes), {});
  }

  absl::StatusOr<Holdings> Read(Store& store) const {
    Holdings holdings;
    std::vector<RowKey> keys(ids);
    for (uint64_t id = 0; id < ids; ++id) keys[id] = KeyNumber(id);
    RETURN_IF_ERROR(store.Fetch(keys));
    for (uint64_t id = 0; id < ids; ++id) {
      const std::string_view record = store.Get(keys[id]);
      if (!record.empty()) holdings["row " + std::to_string(id)] = record;
    }
    for (uint64_t name = 0; name < names; ++name) {
      ASSIGN_OR_RETURN(const auto value, store.saved()->Read(std::to_string(name)));
      if (value) holdings[std::to_string(name)] = *value;
    }
    return holdings;
  }

  // What a MemoryStore holds after 0, 1, ... `steps` steps.
  std::vector<Holdings> Expected(int steps) const {
    MemoryStore store;
    std::vector<Holdings> after = {{}};
    for (int step = 0; step < steps; ++step) {
      Must(Play(step, store));
      after.push_back(Must(Read(store)));
    }
    return after;
  }
};

inline int StepsIn(const Holdings& holdings) {
  return holdings.contains("0") ? std::stoi(holdings.at("0")) : 0;
}

class OnDisk : public testing::Test {
 protected:
  OnDisk() { WriteImage({}, root_); }
  ~OnDisk() override { std::filesystem::remove_all(root_); }

  absl::StatusOr<std::shared_ptr<Database>> OpenDatabase(size_t filters = 1 << 20) const {
    return Database::Open(state_, {.filters = filters, .env = disk_.env()});
  }
  absl::StatusOr<std::unique_ptr<Store>> OpenStore() const {
    ASSIGN_OR_RETURN(auto database, OpenDatabase());
    return OpenDiskStore(std::move(database), 0);
  }

  const std::filesystem::path root_ =
      testing::TempDir() + "hindsight-store-test-" + std::to_string(getpid());
  const std::filesystem::path state_ = root_ / "state";
  SimulatedDisk disk_{root_};
};

}  // namespace hindsight
