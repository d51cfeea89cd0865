#ifndef TENON_COORDINATOR_CLIENT_SERVICE_H_
#define TENON_COORDINATOR_CLIENT_SERVICE_H_

#include <grpcpp/grpcpp.h>

#include <memory>

#include "coordinator/job_manager.h"
#include "rpc/credentials.h"

namespace tenon {

// The Coordinator service. Both arguments must outlive it.
std::unique_ptr<grpc::Service> NewClientService(const Credentials& credentials, JobManager& jobs);

}  // namespace tenon

#endif  // TENON_COORDINATOR_CLIENT_SERVICE_H_
