#include "rpc/server.h"

#include <grpcpp/health_check_service_interface.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "rpc/reflection.h"
#include "rpc/transport.h"

namespace tenon {
namespace {

// What a stranger can make a server read before it sees that there is no token.
constexpr int kMaxRequestBytes = 8 << 20;

}  // namespace

void RunningServer::Stop() const { server->Shutdown(std::chrono::system_clock::now()); }

absl::StatusOr<RunningServer> StartServer(const Address& address, const Credentials& credentials,
                                          const std::vector<grpc::Service*>& services) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  PrepareTransport([&](const char* name, int value) { builder.AddChannelArgument(name, value); });
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepaliveMs / 2);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  AddReflection(credentials, builder);
  for (grpc::Service* service : services) builder.RegisterService(service);

  grpc::SslServerCredentialsOptions tls(
      credentials.mutual_tls ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                             : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  tls.pem_root_certs = credentials.authority;
  tls.pem_key_cert_pairs.push_back({credentials.key, credentials.certificate});
  int port = 0;
  builder.AddListeningPort(
      address.ToString(),
      credentials.use_tls ? grpc::SslServerCredentials(tls) : grpc::InsecureServerCredentials(),
      &port);
  RunningServer running = {builder.BuildAndStart(), address};
  if (running.server == nullptr || port == 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot listen on ", address.ToString(),
        "\n  The port is in use, or the address is not this machine's. Choose another ",
        "with --listen."));
  }
  running.address.port = port;
  return running;
}

absl::Status CheckToken(const Credentials& credentials, const grpc::ServerContextBase& context) {
  const auto found = context.client_metadata().find(kTokenKey);
  if (found != context.client_metadata().end() &&
      IsSameToken({found->second.data(), found->second.size()},
                  absl::StrCat(kTokenPrefix, credentials.token))) {
    return absl::OkStatus();
  }
  return absl::UnauthenticatedError(
      "the token is missing or wrong\n  Set TENON_TOKEN or --token-file to the coordinator's.");
}

}  // namespace tenon
