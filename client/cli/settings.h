#ifndef TENON_CLIENT_CLI_SETTINGS_H_
#define TENON_CLIENT_CLI_SETTINGS_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/cluster_client.h"

namespace tenon {

// What several commands make of their arguments, with the defaults filled in.

struct Resources {
  uint64_t memory_bytes = 0;
  uint32_t threads = 1;
  std::string scratch_folder;
};

// By default, each of `processes` gets an equal share of the machine.
absl::StatusOr<Resources> ResourcesOf(const ResourceArguments& arguments, uint32_t processes = 1);

absl::StatusOr<ClusterClient::Options> ClientOptionsOf(const Arguments& arguments);

absl::StatusOr<std::string> CurrentFolder();

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_SETTINGS_H_
