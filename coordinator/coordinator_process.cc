#include "coordinator/coordinator_process.h"

#include "coordinator/client_service.h"
#include "coordinator/link_service.h"
#include "coordinator/status/status_page.h"
#include "core/base/log.h"
#include "core/base/status.h"
#include "rpc/server.h"

namespace tenon {

absl::Status RunCoordinator(const CoordinatorOptions& options,
                            const std::function<absl::Status(const Address&)>& while_serving) {
  TENON_ASSIGN_OR_RETURN(const auto journal, Journal::Open(options.state_folder));
  TENON_ASSIGN_OR_RETURN(const auto storage, NewConfinedStorage(options.confinement));
  TENON_ASSIGN_OR_RETURN(const auto jobs, JobManager::Start(*storage, *journal, options.jobs));
  const auto clients = NewClientService(options.credentials, *jobs);
  const auto workers =
      NewLinkService(options.credentials, options.confinement.roots, jobs->dispatcher());
  std::unique_ptr<HttpServer> http;
  if (options.http.has_value()) {
    TENON_ASSIGN_OR_RETURN(
        http, HttpServer::Start(*options.http, options.credentials, StatusRoutes(*jobs)));
  }
  TENON_ASSIGN_OR_RETURN(
      const RunningServer server,
      StartServer(options.listen, options.credentials, {clients.get(), workers.get()}));
  LogInfo("coordinator listening on ", server.address.ToString(),
          options.credentials.use_tls ? "" : ", without TLS");

  absl::Status status = while_serving(server.address);
  jobs->dispatcher().Freeze();
  server.Stop();
  return status;
}

}  // namespace tenon
