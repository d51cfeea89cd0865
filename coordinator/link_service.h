#ifndef TENON_COORDINATOR_LINK_SERVICE_H_
#define TENON_COORDINATOR_LINK_SERVICE_H_

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <vector>

#include "coordinator/dispatcher.h"
#include "rpc/credentials.h"

namespace tenon {

// The WorkerLink service. All the arguments must outlive it.
std::unique_ptr<grpc::Service> NewLinkService(const Credentials& credentials,
                                              const std::vector<std::string>& roots,
                                              Dispatcher& dispatcher);

}  // namespace tenon

#endif  // TENON_COORDINATOR_LINK_SERVICE_H_
