#ifndef TENON_CLIENT_CLI_ARGUMENTS_H_
#define TENON_CLIENT_CLI_ARGUMENTS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rpc/credentials.h"

namespace tenon {

// The command line, sorted into its options but with their values still as they were typed.

struct ReadArguments {
  std::optional<std::string> format;
  std::optional<std::string> delimiter;
  std::optional<std::string> quote;
  std::optional<std::string> escape;
  std::optional<bool> header;
  std::optional<std::string> columns;
  std::optional<uint64_t> skip;
  std::vector<std::string> nulls;
  std::optional<std::string> bad_rows;
  bool keep_blank_rows = false;
};

struct JoinArguments {
  // By side.
  std::array<std::string, 2> inputs;
  std::array<ReadArguments, 2> reading_of;
  ReadArguments reading;

  std::vector<std::string> keys;
  std::string how = "inner";
  std::string strategy = "auto";
  std::optional<std::string> select;
  std::optional<std::string> where;
  bool sort = false;

  std::optional<std::string> output;
  std::string out_format;
  std::optional<std::string> out_delimiter;
  std::string out_null;
  bool no_out_header = false;
  bool overwrite = false;
  bool no_sync = false;

  std::optional<std::string> split_size;
  uint32_t partitions = 0;
  bool explain = false;
  bool detach = false;
};

struct ResourceArguments {
  std::optional<std::string> memory;
  std::optional<uint32_t> threads;
  std::optional<std::string> scratch;
};

struct ServerArguments {
  std::optional<std::string> listen;
  std::vector<std::string> roots;
  std::optional<std::string> http;
  bool http_no_tls = false;

  // For a coordinator.
  std::optional<std::string> state;
  double lease_seconds = 10;
  double worker_wait_seconds = 60;
  double straggler_seconds = 2;
  uint32_t attempts = 4;
  uint32_t kept_jobs = 1000;

  // For a worker.
  std::optional<std::string> advertise;
  // For a cluster on this machine.
  uint32_t workers = 2;
};

struct Arguments {
  enum class Command : uint8_t {
    kJoin,
    kCoordinator,
    kWorker,
    kCluster,
    kInit,
    kHealth,
    kJobs,
    kStatus,
    kWait,
    kCancel,
    kWorkers,
  };

  Command command = Command::kJoin;
  JoinArguments join;
  ResourceArguments resources;
  ServerArguments server;
  CredentialOptions credentials;

  // The coordinator's address, for a client or a worker; or the server whose health to check.
  std::optional<std::string> cluster;
  std::string job_id;
  std::optional<std::string> report;
  bool quiet = false;
  bool json = false;
};

inline constexpr char kDefaultCoordinator[] = "127.0.0.1:7070";

// Either fills `arguments`, or prints help or a complaint and gives the exit status.
std::optional<int> ParseArguments(int argc, const char* const* argv, Arguments& arguments);

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_ARGUMENTS_H_
