#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/local_workers.h"
#include "client/cli/outcome.h"
#include "client/cli/settings.h"
#include "client/cli/signals.h"
#include "coordinator/coordinator_process.h"
#include "core/base/machine.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/paths.h"
#include "worker/worker_process.h"

namespace tenon {
namespace {

constexpr absl::Duration kStopCheckInterval = absl::Milliseconds(50);
// A stage that has no finished task to compare with gets this many times the patience.
constexpr int kStallFactor = 15;

absl::StatusOr<std::string> RealPathOf(const std::string& typed) {
  TENON_ASSIGN_OR_RETURN(const std::string folder, CurrentFolder());
  TENON_ASSIGN_OR_RETURN(const std::string absolute, AbsolutePath(folder, typed));
  return RealPath(absolute);
}

absl::StatusOr<Confinement> ConfinementOf(const ServerArguments& server,
                                          std::vector<std::string> private_paths) {
  Confinement confinement;
  for (const std::string& root : server.roots) {
    TENON_ASSIGN_OR_RETURN(confinement.roots.emplace_back(), RealPathOf(root));
  }
  if (server.roots.empty()) {
    TENON_ASSIGN_OR_RETURN(const std::string here, RealPathOf("."));
    TENON_ASSIGN_OR_RETURN(const std::string home, RealPathOf(HomeFolder()));
    if (IsWithin(home, here)) {
      return absl::InvalidArgumentError(
          absl::StrCat("jobs would be able to read and write all of ", Printable(here),
                       "\n  Start in the folder that holds the data, or name it with --root."));
    }
    confinement.roots.push_back(here);
  }
  // Any cluster of this user's may have its secrets in the usual places.
  private_paths.push_back(UserFolder("XDG_CONFIG_HOME", ".config"));
  private_paths.push_back(UserFolder("XDG_STATE_HOME", ".local/state"));
  for (const std::string& path : private_paths) {
    const absl::StatusOr<std::string> real = RealPathOf(path);
    if (real.ok()) confinement.private_paths.push_back(*real);
  }
  return confinement;
}

absl::Status CheckRootsAreReachable(const Confinement& confinement) {
  for (const std::string& root : confinement.roots) {
    for (const std::string& path : confinement.private_paths) {
      if (!IsWithin(root, path)) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          "jobs could not reach the root ", Printable(root), ", since ", Printable(path),
          " is private\n  Give --state and --config folders of their own."));
    }
  }
  return absl::OkStatus();
}

// Spill files have no names, so a scratch folder such as /tmp may hold a root without harm.
absl::Status HideScratch(const ResourceArguments& resources, Confinement& confinement) {
  if (!resources.scratch.has_value()) return absl::OkStatus();
  TENON_ASSIGN_OR_RETURN(const std::string scratch, RealPathOf(*resources.scratch));
  if (std::ranges::none_of(confinement.roots,
                           [&](const std::string& root) { return IsWithin(root, scratch); })) {
    confinement.private_paths.push_back(scratch);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<HttpOptions>> HttpOptionsOf(const ServerArguments& server) {
  if (!server.http.has_value()) return std::nullopt;
  TENON_ASSIGN_OR_RETURN(const Address address, Address::Parse(*server.http));
  return HttpOptions{address, server.http_no_tls};
}

absl::StatusOr<CoordinatorOptions> CoordinatorOptionsOf(const Arguments& arguments) {
  const ServerArguments& server = arguments.server;
  CoordinatorOptions options;
  TENON_ASSIGN_OR_RETURN(options.listen,
                         Address::Parse(server.listen.value_or(kDefaultCoordinator)));
  TENON_ASSIGN_OR_RETURN(options.http, HttpOptionsOf(server));
  TENON_RETURN_IF_ERROR(MakeMissingCredentials(arguments.credentials).status());
  TENON_ASSIGN_OR_RETURN(options.credentials, LoadCredentials(arguments.credentials, Role::kServer,
                                                              absl::ZeroDuration()));
  options.state_folder = server.state.value_or(UserFolder("XDG_STATE_HOME", ".local/state"));
  std::vector<std::string> private_paths = options.credentials.private_paths;
  private_paths.push_back(options.state_folder);
  TENON_ASSIGN_OR_RETURN(options.confinement, ConfinementOf(server, private_paths));
  TENON_RETURN_IF_ERROR(CheckRootsAreReachable(options.confinement));
  TENON_RETURN_IF_ERROR(HideScratch(arguments.resources, options.confinement));
  options.jobs = {
      .scheduling = {.lease = absl::Seconds(server.lease_seconds),
                     .worker_wait = absl::Seconds(server.worker_wait_seconds),
                     .max_attempts = server.attempts,
                     .straggler_age = absl::Seconds(server.straggler_seconds),
                     .stall_age = kStallFactor * absl::Seconds(server.straggler_seconds)},
      .kept_jobs = server.kept_jobs};
  return options;
}

std::vector<std::string> LocalWorkerArguments(const Arguments& arguments,
                                              const Resources& resources,
                                              const Confinement& confinement, Address coordinator) {
  if (coordinator.is_wildcard()) coordinator.host = "127.0.0.1";
  std::vector<std::string> words = {"worker"};
  const auto add = [&](absl::string_view option, const auto& value) {
    if (const std::string text = absl::StrCat(value); !text.empty()) {
      words.push_back(absl::StrCat(option, "=", text));
    }
  };
  add("--coordinator", coordinator.ToString());
  for (const std::string& root : confinement.roots) add("--root", root);
  add("--memory", resources.memory_bytes);
  add("--threads", resources.threads);
  add("--scratch", arguments.resources.scratch.value_or(""));
  // A token from the environment is inherited, and never shows in a list of processes.
  const CredentialOptions& credentials = arguments.credentials;
  add("--config", credentials.config_folder);
  add("--token-file", credentials.token_file);
  add("--tls-cert", credentials.certificate_file);
  add("--tls-key", credentials.key_file);
  add("--tls-ca", credentials.authority_file);
  add("--tls-name", credentials.cluster_name);
  if (credentials.mutual_tls) words.emplace_back("--mutual-tls");
  if (credentials.no_tls) words.emplace_back("--no-tls");
  return words;
}

}  // namespace

absl::Status RunCoordinatorCommand(const Arguments& arguments) {
  TENON_ASSIGN_OR_RETURN(const CoordinatorOptions options, CoordinatorOptionsOf(arguments));
  const std::atomic<int>& stop_requests = CatchStopSignals();
  return RunCoordinator(options, [&](const Address&) {
    while (stop_requests == 0) absl::SleepFor(kStopCheckInterval);
    return absl::OkStatus();
  });
}

absl::Status RunWorkerCommand(const Arguments& arguments) {
  const ServerArguments& server = arguments.server;
  WorkerOptions options;
  TENON_ASSIGN_OR_RETURN(options.coordinator,
                         Address::Parse(arguments.cluster.value_or(kDefaultCoordinator)));
  TENON_ASSIGN_OR_RETURN(options.listen, Address::Parse(server.listen.value_or("127.0.0.1:0")));
  TENON_ASSIGN_OR_RETURN(options.http, HttpOptionsOf(server));
  if (server.advertise.has_value()) {
    TENON_ASSIGN_OR_RETURN(options.advertise,
                           Address::Parse(*server.advertise, /*default_port=*/0));
  }
  TENON_ASSIGN_OR_RETURN(const Resources resources, ResourcesOf(arguments.resources));
  options.memory_bytes = resources.memory_bytes;
  options.threads = resources.threads;
  options.scratch_folder = resources.scratch_folder;
  TENON_ASSIGN_OR_RETURN(options.credentials,
                         LoadCredentials(arguments.credentials, Role::kServer, absl::Seconds(10)));
  TENON_ASSIGN_OR_RETURN(options.confinement,
                         ConfinementOf(server, options.credentials.private_paths));
  TENON_RETURN_IF_ERROR(CheckRootsAreReachable(options.confinement));
  TENON_RETURN_IF_ERROR(HideScratch(arguments.resources, options.confinement));
  return RunWorker(options, CatchStopSignals(/*patience=*/2));
}

absl::Status RunClusterCommand(const Arguments& arguments) {
  TENON_ASSIGN_OR_RETURN(const Resources resources,
                         ResourcesOf(arguments.resources, arguments.server.workers));
  TENON_ASSIGN_OR_RETURN(const CoordinatorOptions options, CoordinatorOptionsOf(arguments));
  const std::atomic<int>& stop_requests = CatchStopSignals();
  // Outlives the coordinator's service, which would take the workers' end for a fault.
  LocalWorkers workers;
  return RunCoordinator(options, [&](const Address& address) {
    for (uint32_t worker = 0; worker < arguments.server.workers; ++worker) {
      TENON_RETURN_IF_ERROR(
          workers.Start(LocalWorkerArguments(arguments, resources, options.confinement, address)));
    }
    while (stop_requests == 0) {
      if (workers.CountAlive() == 0)
        return absl::FailedPreconditionError("all the workers have ended");
      absl::SleepFor(kStopCheckInterval);
    }
    return absl::OkStatus();
  });
}

absl::Status RunInitCommand(const Arguments& arguments) {
  TENON_ASSIGN_OR_RETURN(
      const std::string folder,
      MakeMissingCredentials({.config_folder = arguments.credentials.config_folder}));
  return Print(absl::StrCat(
      Printable(folder), " holds token, cert.pem and key.pem.\n",
      "Servers need all three, and clients the first two. Copy them to ~/.config/tenon on each\n",
      "machine, or name their folder with --config or TENON_CONFIG.\n"));
}

}  // namespace tenon
