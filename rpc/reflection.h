#ifndef TENON_RPC_REFLECTION_H_
#define TENON_RPC_REFLECTION_H_

#include <grpcpp/server_builder.h>

#include "rpc/credentials.h"

namespace tenon {

// Has the server describe its services to tools such as grpcurl, if they have the token.
// `credentials` must outlive the server.
void AddReflection(const Credentials& credentials, grpc::ServerBuilder& builder);

}  // namespace tenon

#endif  // TENON_RPC_REFLECTION_H_
