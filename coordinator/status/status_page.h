#ifndef TENON_COORDINATOR_STATUS_STATUS_PAGE_H_
#define TENON_COORDINATOR_STATUS_STATUS_PAGE_H_

#include "coordinator/job_manager.h"
#include "rpc/http_server.h"

namespace tenon {

// The page, the JSON behind it, and /metrics. They are valid as long as `jobs` is.
HttpServer::Routes StatusRoutes(JobManager& jobs);

}  // namespace tenon

#endif  // TENON_COORDINATOR_STATUS_STATUS_PAGE_H_
