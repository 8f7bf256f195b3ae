#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace rocksdb {
class Env;
}

namespace hindsight {

// File contents by relative path. A folder's path ends in a slash.
using DiskImage = std::map<std::string, std::string>;

DiskImage ImageOf(const std::filesystem::path& root);
void WriteImage(const DiskImage& image, const std::filesystem::path& root);

// What a failure leaves on disk.
enum class Survives {
  kEverything,     // The process died.
  kSyncedData,     // The power failed, and the file system had journalled every name.
  kSyncedEntirely  // The power failed, and only the names in synced folders are left.
};

// The real file system under one folder, which remembers what has been synced instead of syncing.
class SimulatedDisk {
 public:
  explicit SimulatedDisk(const std::filesystem::path& root);
  ~SimulatedDisk();

  rocksdb::Env* env() const { return env_.get(); }

  // Called after each change, while no other can happen.
  void OnChange(std::function<void()> observer);
  DiskImage Image(Survives survives) const;

  // The disk is full once this many more writes have succeeded.
  void FillAfter(int writes);
  void SetFreeBytes(uint64_t bytes);

 private:
  class Files;

  std::shared_ptr<Files> files_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace hindsight
