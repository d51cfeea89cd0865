#include "coordinator/link_service.h"

#include "absl/strings/str_cat.h"
#include "core/base/log.h"
#include "core/base/status.h"
#include "core/base/version.h"
#include "core/storage/paths.h"
#include "rpc/outbox.h"
#include "rpc/server.h"
#include "rpc/shared_roots.h"
#include "rpc/transport.h"
#include "tenon/v1/worker_service.grpc.pb.h"

namespace tenon {
namespace {

using Stream = grpc::ServerReaderWriter<v1::CoordinatorMessage, v1::WorkerMessage>;

constexpr uint32_t kMaxThreads = 65536;

class StreamConnection final : public WorkerConnection {
 public:
  StreamConnection(grpc::ServerContext& context, Stream& stream)
      : context_(context),
        outbox_([&](const v1::CoordinatorMessage& message) { return stream.Write(message); }) {}

  void Send(v1::CoordinatorMessage message) override { outbox_.Send(std::move(message)); }
  void Break() override { context_.TryCancel(); }

 private:
  grpc::ServerContext& context_;
  Outbox<v1::CoordinatorMessage> outbox_;
};

absl::StatusOr<Address> AddressOf(const v1::WorkerMessage::Hello& hello,
                                  const grpc::ServerContext& context) {
  std::string host = hello.host();
  if (host.empty()) {
    // "ipv4:10.0.0.7:51234", or "ipv6:%5B::1%5D:51234".
    const std::string peer = PercentDecode(context.peer());
    TENON_ASSIGN_OR_RETURN(const Address caller, Address::Parse(peer.substr(peer.find(':') + 1)));
    host = caller.host;
  }
  return Address::Parse(absl::StrCat(host, ":", hello.port()));
}

class LinkService final : public v1::WorkerLink::Service {
 public:
  LinkService(const Credentials& credentials, const std::vector<std::string>& roots,
              Dispatcher& dispatcher)
      : credentials_(credentials), roots_(roots), dispatcher_(dispatcher) {}

  grpc::Status Attach(grpc::ServerContext* context, Stream* stream) override {
    const absl::Status status = Serve(*context, *stream);
    if (!status.ok()) LogWarning("refused a worker at ", context->peer(), ": ", status.message());
    return ToGrpc(status);
  }

 private:
  absl::Status Serve(grpc::ServerContext& context, Stream& stream) {
    TENON_RETURN_IF_ERROR(CheckToken(credentials_, context));
    v1::WorkerMessage first;
    if (!stream.Read(&first)) return absl::InvalidArgumentError("it sent no readable greeting");
    const v1::WorkerMessage::Hello& hello = first.hello();
    TENON_RETURN_IF_ERROR(Check(hello));
    TENON_ASSIGN_OR_RETURN(const Address address, AddressOf(hello, context));

    StreamConnection connection(context, stream);
    dispatcher_.Attach(hello, address.ToString(), connection);
    for (v1::WorkerMessage message; stream.Read(&message);) {
      dispatcher_.Receive(hello.worker_id(), connection, std::exchange(message, {}));
    }
    dispatcher_.Detach(hello.worker_id(), connection);
    connection.Break();
    return absl::OkStatus();
  }

  absl::Status Check(const v1::WorkerMessage::Hello& hello) const {
    if (hello.protocol_version() != kProtocolVersion) {
      return absl::FailedPreconditionError(
          absl::StrCat("it speaks protocol version ", hello.protocol_version(),
                       ", and the coordinator version ", kProtocolVersion,
                       "\n  Run the coordinator's release, ", kVersion, ", on every machine."));
    }
    if (hello.worker_id().empty() || hello.threads() == 0 || hello.threads() > kMaxThreads ||
        hello.task_bytes() == 0) {
      return absl::FailedPreconditionError("its greeting is malformed");
    }
    return CheckRoots(roots_, hello);
  }

  const Credentials& credentials_;
  const std::vector<std::string>& roots_;
  Dispatcher& dispatcher_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewLinkService(const Credentials& credentials,
                                              const std::vector<std::string>& roots,
                                              Dispatcher& dispatcher) {
  return std::make_unique<LinkService>(credentials, roots, dispatcher);
}

}  // namespace tenon
