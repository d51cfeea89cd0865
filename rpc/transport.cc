#include "rpc/transport.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "rpc/certificate.h"

namespace tenon {
namespace {

constexpr int kKeepaliveTimeoutMs = 20000;
constexpr int kMaxResponseBytes = 256 << 20;
// What a stream may buffer for a reader that is busy. Left to itself, gRPC would grow this until
// the memory limit meant nothing.
constexpr int kStreamWindowBytes = 512 << 10;
// A status travels in metadata, which is limited to 8 KiB, with three bytes for each one not ASCII.
constexpr size_t kMaxStatusBytes = 2400;

}  // namespace

void PrepareTransport(const std::function<void(const char*, int)>& set) {
  StartOpenSsl();
  // Every failure reaches the user as a status, so gRPC's own account of it is noise.
  static const int once = setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  static_cast<void>(once);

  set(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  set(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
  set(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  set(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  set(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kStreamWindowBytes);
  set(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kStreamWindowBytes);
  set(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  PrepareTransport([&](const char* name, int value) { arguments.SetInt(name, value); });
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
