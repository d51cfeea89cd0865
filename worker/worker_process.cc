#include "worker/worker_process.h"

#include "core/base/failpoint.h"
#include "core/base/log.h"
#include "core/base/random_id.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "rpc/server.h"
#include "rpc/shared_roots.h"
#include "worker/block_client.h"
#include "worker/block_service.h"
#include "worker/coordinator_link.h"

namespace tenon {
namespace {

// The program, gRPC and TLS, and the messages that are in flight to and from a few other workers.
constexpr uint64_t kWorkerOverheadBytes = uint64_t{52} << 20;

}  // namespace

absl::Status RunWorker(const WorkerOptions& options, const std::atomic<int>& stop_requests) {
  TENON_ASSIGN_OR_RETURN(const Budget budget,
                         DivideMemory(options.memory_bytes, options.threads, kWorkerOverheadBytes));
  TENON_ASSIGN_OR_RETURN(const auto storage, NewConfinedStorage(options.confinement));
  std::atomic<int64_t> fetch_patience_ms = 0;
  const auto fetcher = NewBlockClient(options.credentials, fetch_patience_ms);
  const std::string id = RandomHex(8);
  TaskRunner runner({.worker_id = id,
                     .budget = budget,
                     .scratch_folder = options.scratch_folder,
                     .storage = storage.get(),
                     .fetcher = fetcher.get()});
  WorkerMonitor monitor(runner, options.scratch_folder);
  std::unique_ptr<HttpServer> http;
  if (options.http.has_value()) {
    TENON_ASSIGN_OR_RETURN(http,
                           HttpServer::Start(*options.http, options.credentials, monitor.Routes()));
  }
  const auto service = NewBlockService(options.credentials, runner.store());
  TENON_ASSIGN_OR_RETURN(const RunningServer server,
                         StartServer(options.listen, options.credentials, {service.get()}));
  LogInfo("worker ", id, " listening on ", server.address.ToString(), ", with ",
          FormatCount(budget.threads, "thread"), " and ", FormatBytes(options.memory_bytes));

  const auto make_hello = [&] {
    v1::WorkerMessage::Hello hello;
    hello.set_protocol_version(Failpoint("hello.version") ? 0 : kProtocolVersion);
    hello.set_worker_id(id);
    const Address address = options.advertise.value_or(server.address);
    if (!address.is_wildcard()) hello.set_host(address.host);
    hello.set_port(address.port != 0 ? address.port : server.address.port);
    hello.set_threads(budget.threads);
    hello.set_memory_limit_bytes(options.memory_bytes);
    hello.set_broadcast_bytes(budget.broadcast_bytes);
    hello.set_task_bytes(budget.task_bytes);
    DescribeRoots(options.confinement.roots, hello);
    for (std::string& job_id : runner.store().JobIds()) hello.add_job_ids(std::move(job_id));
    return hello;
  };
  absl::Status status = ServeCoordinator({options.coordinator.ToString(), options.credentials,
                                          make_hello, fetch_patience_ms, stop_requests, monitor},
                                         runner);
  server.Stop();
  return status;
}

}  // namespace tenon
