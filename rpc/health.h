#ifndef TENON_RPC_HEALTH_H_
#define TENON_RPC_HEALTH_H_

#include "absl/status/status.h"
#include "rpc/address.h"
#include "rpc/credentials.h"

namespace tenon {

// Makes the standard gRPC health check, which unlike Kubernetes' own probe can use TLS.
absl::Status CheckHealth(const Address& server, const Credentials& credentials);

}  // namespace tenon

#endif  // TENON_RPC_HEALTH_H_
