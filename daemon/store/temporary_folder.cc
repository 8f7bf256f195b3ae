#include "daemon/store/temporary_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace hindsight {
namespace {

constexpr std::string_view kSpillPrefix = "hindsight-spill-";

// A signal handler may do no more than note the signal and wake a thread.
sem_t time_to_remove;
std::atomic<int> fatal_signal;

void NoteFatalSignal(int number) {
  fatal_signal = number;
  sem_post(&time_to_remove);
}

// A descriptor that holds the lock of a folder of this user's, or -1.
int LockOwnFolder(const std::filesystem::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return -1;
  struct stat facts {};
  if (fstat(folder, &facts) == 0 && facts.st_uid == geteuid() &&
      flock(folder, LOCK_EX | LOCK_NB) == 0) {
    return folder;
  }
  close(folder);
  return -1;
}

// Other threads may still be adding files.
void RemoveBusyFolder(const std::filesystem::path& path) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (!error) return;
  }
}

void RemoveAbandonedFolders(const std::filesystem::path& parent) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(parent, error)) {
    if (!entry.path().filename().string().starts_with(kSpillPrefix)) continue;
    // An empty one may be another run's, which has yet to lock it.
    if (std::filesystem::is_empty(entry.path(), error)) continue;
    const int lock = LockOwnFolder(entry.path());
    if (lock < 0) continue;
    RemoveBusyFolder(entry.path());
    close(lock);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<TemporaryFolder>> TemporaryFolder::Make() {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (!error) {
    RemoveAbandonedFolders(parent);
    std::string path = parent / fmt::format("{}XXXXXX", kSpillPrefix);
    const int lock = mkdtemp(path.data()) == nullptr ? -1 : LockOwnFolder(path);
    if (lock >= 0) return std::unique_ptr<TemporaryFolder>(new TemporaryFolder(path, lock));
    error = {errno, std::generic_category()};
  }
  return absl::UnavailableError(
      fmt::format("cannot make a temporary folder to spill to ({}). Point TMPDIR at a disk with "
                  "room, or raise `memory`",
                  error.message()));
}

TemporaryFolder::TemporaryFolder(std::filesystem::path path, int lock)
    : path_(std::move(path)), lock_(lock) {
  sem_init(&time_to_remove, 0, 0);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // As under nohup.
    std::signal(number, NoteFatalSignal);
    caught_.push_back(number);
  }
  remover_ = std::thread([this] {
    while (sem_wait(&time_to_remove) != 0) {
    }
    RemoveBusyFolder(path_);
    for (const int number : caught_) std::signal(number, SIG_DFL);
    if (fatal_signal != 0) std::raise(fatal_signal);
  });
}

TemporaryFolder::~TemporaryFolder() {
  sem_post(&time_to_remove);
  remover_.join();
  close(lock_);
}

}  // namespace hindsight
