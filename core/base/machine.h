#ifndef TENON_CORE_BASE_MACHINE_H_
#define TENON_CORE_BASE_MACHINE_H_

#include <cstdint>
#include <string>

namespace tenon {

// The limits of the machine, as far as this process's control groups and affinity let it use them.
// `root` is where /proc and /sys are found.

uint32_t DefaultThreads(const std::string& root = "/");

// Half the machine's memory, or three quarters of a control group's limit if that is less. The rest
// is for the page cache, through which all input and output pass.
uint64_t DefaultMemoryBytes(const std::string& root = "/");

// Where spilled data goes unless the user says: $TMPDIR, else /var/tmp, which unlike /tmp is a disk
// on nearly every system.
std::string DefaultScratchFolder();

// Tenon's folder under the one that an XDG `variable` names, or else under `usual` in the home
// folder.
std::string UserFolder(const char* variable, const char* usual);

std::string HomeFolder();

// The memory that this process has in use now.
uint64_t ResidentBytes();

}  // namespace tenon

#endif  // TENON_CORE_BASE_MACHINE_H_
