#ifndef TENON_RPC_TRANSPORT_H_
#define TENON_RPC_TRANSPORT_H_

#include <grpcpp/grpcpp.h>

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/credentials.h"

namespace tenon {

// The gRPC settings that all of Tenon's channels and servers share.

inline constexpr char kTokenKey[] = "authorization";
inline constexpr absl::string_view kTokenPrefix = "Bearer ";
inline constexpr int kKeepaliveMs = 10000;

// Readies the libraries, and passes `set` each argument that both ends of a connection need.
void PrepareTransport(const std::function<void(const char*, int)>& set);

// Each channel has a connection of its own, so heartbeats never queue behind blocks.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials);

void AddToken(const Credentials& credentials, grpc::ClientContext& context);

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

}  // namespace tenon

#endif  // TENON_RPC_TRANSPORT_H_
