#include "core/base/machine.h"

#include <pwd.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/memory/budget.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;

// The folders of this process's control groups and of their ancestors, whose limits bind it too.
std::vector<fs::path> GroupFolders(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream memberships(root / "proc/self/cgroup");
  // "0::/user.slice" in version 2, "4:cpu,cpuacct:/docker/1f3" in version 1.
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    folders.push_back(root / "sys/fs/cgroup" / parts[1]);
    for (const fs::path& step : fs::path(parts[2]).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

// The positive numbers at the start of a file. "max" and -1, which mean no limit, give none.
std::vector<uint64_t> ReadLimits(const fs::path& path) {
  std::vector<uint64_t> numbers;
  std::ifstream file(path);
  for (int64_t number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

}  // namespace

uint32_t DefaultThreads(const std::string& root) {
  cpu_set_t cpus;
  uint64_t threads = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& folder : GroupFolders(root)) {
    std::vector<uint64_t> quota_and_period;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      for (const uint64_t number : ReadLimits(folder / name)) quota_and_period.push_back(number);
    }
    if (quota_and_period.size() == 2) {
      threads = std::min(threads, (quota_and_period[0] - 1) / quota_and_period[1] + 1);
    }
  }
  return threads;
}

uint64_t DefaultMemoryBytes(const std::string& root) {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
  for (const fs::path& folder : GroupFolders(root)) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      for (const uint64_t limit : ReadLimits(folder / name)) {
        bytes = std::min(bytes, std::max(limit / 4 * 3, std::min(limit, kMinMemoryBytes)));
      }
    }
  }
  return bytes;
}

std::string DefaultScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

std::string UserFolder(const char* variable, const char* usual) {
  const char* chosen = std::getenv(variable);
  return (chosen != nullptr && *chosen == '/' ? chosen : fs::path(HomeFolder()) / usual) / "tenon";
}

std::string HomeFolder() {
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return home;
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_dir : "/";
}

uint64_t ResidentBytes() {
  uint64_t all_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace tenon
