#ifndef TENON_RPC_TRANSPORT_H_
#define TENON_RPC_TRANSPORT_H_

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rpc/address.h"
#include "rpc/credentials.h"

namespace tenon {

// The gRPC settings that all of Tenon's channels and servers share.

// Each channel has a connection of its own, so heartbeats never queue behind blocks.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials);

void AddToken(const Credentials& credentials, grpc::ClientContext& context);

struct RunningServer {
  std::unique_ptr<grpc::Server> server;
  // With the port that it got.
  Address address;

  // Ends every call, and waits for their handlers.
  void Stop() const;
};

// Fails if the port is taken. Each handler must call CheckToken first.
absl::StatusOr<RunningServer> StartServer(const Address& address, const Credentials& credentials,
                                          const std::vector<grpc::Service*>& services);

absl::Status CheckToken(const Credentials& credentials, const grpc::ServerContext& context);

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

}  // namespace tenon

#endif  // TENON_RPC_TRANSPORT_H_
