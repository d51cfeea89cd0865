#include "rpc/health.h"

#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <chrono>
#include <future>

#include "absl/strings/str_cat.h"
#include "rpc/transport.h"

namespace tenon {

absl::Status CheckHealth(const Address& server, const Credentials& credentials) {
  // On the wire, these two are the check's request and its response.
  using Request = google::protobuf::StringValue;
  using Response = google::protobuf::Int32Value;
  constexpr int kServing = 1;

  grpc::TemplatedGenericStub<Request, Response> stub(OpenChannel(server.ToString(), credentials));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  const Request whole_server;
  Response response;
  const auto answer = std::make_shared<std::promise<grpc::Status>>();
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &whole_server, &response,
                 [answer](const grpc::Status& status) { answer->set_value(status); });
  absl::Status status = FromGrpc(answer->get_future().get());
  if (status.ok() && response.value() == kServing) return status;
  return absl::UnavailableError(
      absl::StrCat(server.ToString(), " is not serving\n  ", status.message()));
}

}  // namespace tenon
