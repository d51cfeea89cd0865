#include "rpc/transport.h"

#include <grpc/support/log.h>
#include <grpcpp/health_check_service_interface.h>

#include <chrono>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "rpc/certificate.h"

namespace tenon {
namespace {

constexpr char kTokenKey[] = "authorization";
constexpr absl::string_view kTokenPrefix = "Bearer ";

constexpr int kKeepaliveMs = 10000;
constexpr int kKeepaliveTimeoutMs = 20000;
// What a stranger can make a server read before it sees that there is no token.
constexpr int kMaxRequestBytes = 8 << 20;
constexpr int kMaxResponseBytes = 256 << 20;
// What a stream may buffer for a reader that is busy. Left to itself, gRPC would grow this until
// the memory limit meant nothing.
constexpr int kStreamWindowBytes = 512 << 10;
// A status travels in metadata, which is limited to 8 KiB, with three bytes for each one not ASCII.
constexpr size_t kMaxStatusBytes = 2400;

template <typename Set>
void SetCommonArguments(Set set) {
  set(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  set(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
  set(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  set(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  set(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kStreamWindowBytes);
  set(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kStreamWindowBytes);
  set(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

void PrepareLibraries() {
  StartOpenSsl();
  // Every failure reaches the user as a status, so gRPC's own account of it is noise.
  static const int once = setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  static_cast<void>(once);
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials) {
  PrepareLibraries();
  grpc::ChannelArguments arguments;
  SetCommonArguments([&](const char* name, int value) { arguments.SetInt(name, value); });
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetMaxReceiveMessageSize(kMaxResponseBytes);
  const std::string target = "dns:///" + address;
  if (!credentials.use_tls) {
    return grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
  }
  arguments.SetSslTargetNameOverride(credentials.cluster_name);
  grpc::SslCredentialsOptions tls = {.pem_root_certs = credentials.authority};
  if (credentials.mutual_tls) {
    tls.pem_private_key = credentials.key;
    tls.pem_cert_chain = credentials.certificate;
  }
  return grpc::CreateCustomChannel(target, grpc::SslCredentials(tls), arguments);
}

void AddToken(const Credentials& credentials, grpc::ClientContext& context) {
  context.AddMetadata(kTokenKey, absl::StrCat(kTokenPrefix, credentials.token));
}

void RunningServer::Stop() const { server->Shutdown(std::chrono::system_clock::now()); }

absl::StatusOr<RunningServer> StartServer(const Address& address, const Credentials& credentials,
                                          const std::vector<grpc::Service*>& services) {
  PrepareLibraries();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  SetCommonArguments([&](const char* name, int value) { builder.AddChannelArgument(name, value); });
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepaliveMs / 2);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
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

absl::Status CheckToken(const Credentials& credentials, const grpc::ServerContext& context) {
  const auto found = context.client_metadata().find(kTokenKey);
  if (found != context.client_metadata().end() &&
      IsSameToken({found->second.data(), found->second.size()},
                  absl::StrCat(kTokenPrefix, credentials.token))) {
    return absl::OkStatus();
  }
  return absl::UnauthenticatedError(
      "the token is missing or wrong\n  Set TENON_TOKEN or --token-file to the coordinator's.");
}

grpc::Status ToGrpc(const absl::Status& status) {
  const absl::string_view message = status.message();
  return {static_cast<grpc::StatusCode>(status.code()),
          absl::StrCat(message.substr(0, kMaxStatusBytes),
                       message.size() > kMaxStatusBytes ? "..." : "")};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          PrintableLines(status.error_message())};
}

}  // namespace tenon
