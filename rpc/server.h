#ifndef TENON_RPC_SERVER_H_
#define TENON_RPC_SERVER_H_

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "rpc/address.h"
#include "rpc/credentials.h"

namespace tenon {

struct RunningServer {
  std::unique_ptr<grpc::Server> server;
  // With the port that it got.
  Address address;

  // Ends every call, and waits for their handlers.
  void Stop() const;
};

// Fails if the port is taken. `credentials` must outlive it, and each handler must call CheckToken
// first.
absl::StatusOr<RunningServer> StartServer(const Address& address, const Credentials& credentials,
                                          const std::vector<grpc::Service*>& services);

absl::Status CheckToken(const Credentials& credentials, const grpc::ServerContextBase& context);

}  // namespace tenon

#endif  // TENON_RPC_SERVER_H_
