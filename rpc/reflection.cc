#include "rpc/reflection.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/support/server_interceptor.h>

#include "absl/strings/match.h"
#include "rpc/server.h"

namespace tenon {
namespace {

namespace hooks = grpc::experimental;

// The handlers are gRPC's own, and an interceptor cannot answer in their place, only end the call.
class TokenGuard final : public hooks::Interceptor {
 public:
  TokenGuard(const Credentials& credentials, grpc::ServerContextBase& context)
      : credentials_(credentials), context_(context) {}

  void Intercept(hooks::InterceptorBatchMethods* methods) override {
    if (methods->QueryInterceptionHookPoint(
            hooks::InterceptionHookPoints::POST_RECV_INITIAL_METADATA) &&
        !CheckToken(credentials_, context_).ok()) {
      context_.TryCancel();
    }
    methods->Proceed();
  }

 private:
  const Credentials& credentials_;
  grpc::ServerContextBase& context_;
};

class TokenGuardFactory final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit TokenGuardFactory(const Credentials& credentials) : credentials_(credentials) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    if (call->method() == nullptr || !absl::StartsWith(call->method(), "/grpc.reflection."))
      return nullptr;
    return new TokenGuard(credentials_, *call->server_context());
  }

 private:
  const Credentials& credentials_;
};

}  // namespace

void AddReflection(const Credentials& credentials, grpc::ServerBuilder& builder) {
  // The library has registered itself already. The call keeps the linker from dropping it.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<TokenGuardFactory>(credentials));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace tenon
