#include "client/cli/settings.h"

#include <algorithm>
#include <filesystem>

#include "core/base/machine.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/memory/budget.h"

namespace tenon {

absl::StatusOr<Resources> ResourcesOf(const ResourceArguments& arguments, uint32_t processes) {
  Resources resources = {std::max(DefaultMemoryBytes() / processes, kMinMemoryBytes),
                         arguments.threads.value_or(std::max(DefaultThreads() / processes, 1U)),
                         arguments.scratch.value_or(DefaultScratchFolder())};
  if (arguments.memory.has_value()) {
    TENON_ASSIGN_OR_RETURN(resources.memory_bytes, ParseBytes(*arguments.memory));
  }
  return resources;
}

absl::StatusOr<ClusterClient::Options> ClientOptionsOf(const Arguments& arguments) {
  ClusterClient::Options options;
  TENON_ASSIGN_OR_RETURN(options.coordinator,
                         Address::Parse(arguments.cluster.value_or(kDefaultCoordinator)));
  TENON_ASSIGN_OR_RETURN(options.credentials,
                         LoadCredentials(arguments.credentials, Role::kClient, absl::Seconds(2)));
  return options;
}

absl::StatusOr<std::string> CurrentFolder() {
  std::error_code error;
  std::string folder = std::filesystem::current_path(error);
  if (error) return SystemError(error.value(), "find", "the current folder");
  return folder;
}

}  // namespace tenon
