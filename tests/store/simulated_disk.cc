#include "tests/store/simulated_disk.h"

#include <fcntl.h>
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <sstream>

namespace hindsight {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

std::string Contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

DiskImage ImageOf(const std::filesystem::path& root) {
  DiskImage image;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string name = entry.path().lexically_relative(root);
    image[entry.is_directory() ? name + "/" : name] = entry.is_directory() ? "" : Contents(entry);
  }
  return image;
}

void WriteImage(const DiskImage& image, const std::filesystem::path& root) {
  std::filesystem::remove_all(root);
  std::filesystem::create_directories(root);
  for (const auto& [name, contents] : image) {
    if (name.ends_with('/')) {
      std::filesystem::create_directory(root / name);
    } else {
      std::ofstream(root / name, std::ios::binary) << contents;
    }
  }
}

class SimulatedDisk::Files : public rocksdb::FileSystemWrapper {
 public:
  explicit Files(std::filesystem::path root)
      : FileSystemWrapper(FileSystem::Default()), root_(std::move(root)) {}
  ~Files() override {
    for (const auto& [inode, descriptor] : held_) close(descriptor);
  }
  const char* Name() const override { return "SimulatedDisk"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return Change(
        [&] { return Watch(target()->NewWritableFile(path, options, file, debug), path, *file); });
  }
  IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* file,
                              IODebugContext* debug) override {
    return Watch(target()->ReopenWritableFile(path, options, file, debug), path, *file);
  }
  IOStatus NewDirectory(const std::string& path, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* folder,
                        IODebugContext* /*debug*/) override {
    *folder = std::make_unique<Folder>(*this, path);
    return IOStatus::OK();
  }
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change([&] { return target()->RenameFile(from, to, options, debug); });
  }
  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    IODebugContext* debug) override {
    return Change([&] { return target()->LinkFile(from, to, options, debug); });
  }
  IOStatus DeleteFile(const std::string& path, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change([&] { return target()->DeleteFile(path, options, debug); });
  }
  IOStatus GetFreeSpace(const std::string& /*path*/, const IOOptions& /*options*/, uint64_t* bytes,
                        IODebugContext* /*debug*/) override {
    *bytes = free_bytes;
    return IOStatus::OK();
  }

  DiskImage Image(Survives survives) {
    const std::scoped_lock lock(mutex_);
    if (survives == Survives::kEverything) return ImageOf(root_);
    DiskImage image;
    Recover(Inode(root_), "", survives, image);
    return image;
  }

  std::function<void()> observer;
  std::atomic<int> writes_left = INT32_MAX;
  std::atomic<uint64_t> free_bytes = uint64_t{1} << 40;

 private:
  using Listing = std::map<std::string, ino_t>;  // Named as in a DiskImage.

  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(Files& files, const std::string& path, std::unique_ptr<FSWritableFile> file)
        : FSWritableFileOwnerWrapper(std::move(file)), files_(files), inode_(files.Inode(path)) {}
    using FSWritableFileOwnerWrapper::Append;
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    IODebugContext* debug) override {
      // In two halves, so that a failure can tear it.
      const rocksdb::Slice first(data.data(), data.size() / 2);
      const rocksdb::Slice second(data.data() + first.size(), data.size() - first.size());
      IOStatus status = files_.Change([&] { return target()->Append(first, options, debug); });
      if (!status.ok()) return status;
      if (--files_.writes_left < 0) return IOStatus::NoSpace("simulated");
      return files_.Change([&] { return target()->Append(second, options, debug); });
    }
    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return files_.Change([&] {
        files_.synced_data_[inode_] = Contents(files_.PathOf(inode_));
        return IOStatus::OK();
      });
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
      return Sync(options, debug);
    }

   private:
    Files& files_;
    ino_t inode_;
  };

  class Folder : public rocksdb::FSDirectory {
   public:
    Folder(Files& files, const std::string& path) : files_(files), inode_(files.Inode(path)) {}
    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return files_.Change([&] {
        files_.synced_names_[inode_] = files_.List(inode_);
        return IOStatus::OK();
      });
    }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    Files& files_;
    ino_t inode_;
  };

  IOStatus Change(const std::function<IOStatus()>& change) {
    const std::scoped_lock lock(mutex_);
    IOStatus status = change();
    if (observer) observer();
    return status;
  }
  IOStatus Watch(IOStatus opened, const std::string& path,
                 std::unique_ptr<rocksdb::FSWritableFile>& file) {
    if (opened.ok()) file = std::make_unique<File>(*this, path, std::move(file));
    return opened;
  }

  // Each is held open, so that its number is never given to another file.
  ino_t Inode(const std::filesystem::path& path) {
    const std::scoped_lock lock(mutex_);
    struct stat facts {};
    stat(path.c_str(), &facts);
    if (!held_.contains(facts.st_ino)) held_[facts.st_ino] = open(path.c_str(), O_RDONLY);
    return facts.st_ino;
  }
  std::string PathOf(ino_t inode) { return "/proc/self/fd/" + std::to_string(held_.at(inode)); }
  Listing List(ino_t folder) {
    Listing listing;
    for (const auto& entry : std::filesystem::directory_iterator(PathOf(folder))) {
      listing[entry.path().filename().string() + (entry.is_directory() ? "/" : "")] = Inode(entry);
    }
    return listing;
  }
  void Recover(ino_t folder, const std::string& prefix, Survives survives, DiskImage& image) {
    for (const auto& [name, inode] :
         survives == Survives::kSyncedData ? List(folder) : synced_names_[folder]) {
      image[prefix + name] = synced_data_[inode];
      if (name.ends_with('/')) Recover(inode, prefix + name, survives, image);
    }
  }

  std::filesystem::path root_;
  std::recursive_mutex mutex_;
  std::map<ino_t, int> held_;
  std::map<ino_t, std::string> synced_data_;
  std::map<ino_t, Listing> synced_names_;
};

SimulatedDisk::SimulatedDisk(const std::filesystem::path& root)
    : files_(std::make_shared<Files>(root)), env_(rocksdb::NewCompositeEnv(files_)) {}
SimulatedDisk::~SimulatedDisk() = default;

void SimulatedDisk::OnChange(std::function<void()> observer) {
  files_->observer = std::move(observer);
}
DiskImage SimulatedDisk::Image(Survives survives) const { return files_->Image(survives); }
void SimulatedDisk::FillAfter(int writes) { files_->writes_left = writes; }
void SimulatedDisk::SetFreeBytes(uint64_t bytes) { files_->free_bytes = bytes; }

}  // namespace hindsight
