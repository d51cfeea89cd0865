#include "rpc/http_server.h"

#include <httplib.h>

#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/base/log.h"
#include "core/base/status.h"

namespace tenon {
namespace {

constexpr int kThreads = 4;

bool HasToken(const httplib::Request& request, const std::string& token) {
  const std::string header = request.get_header_value("Authorization");
  absl::string_view given = header;
  if (absl::ConsumePrefix(&given, "Bearer ")) return IsSameToken(given, token);
  std::string user_and_password;
  return absl::ConsumePrefix(&given, "Basic ") && absl::Base64Unescape(given, &user_and_password) &&
         IsSameToken(user_and_password.substr(user_and_password.find(':') + 1), token);
}

class HttplibServer final : public HttpServer {
 public:
  HttplibServer(std::unique_ptr<httplib::Server> server, std::string token, Routes routes)
      : server_(std::move(server)), token_(std::move(token)), routes_(std::move(routes)) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    // An idle connection would hold one of the few threads.
    server_->set_keep_alive_max_count(1);
    server_->set_keep_alive_timeout(1);
    // The default would let two servers share a port.
    server_->set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    // Before routing, so that no request's body is ever read.
    server_->set_pre_routing_handler(
        [this](const httplib::Request& request, httplib::Response& response) {
          const HttpResponse answer = Answer(request);
          response.status = answer.status;
          response.set_content(answer.body, answer.content_type);
          if (answer.status == 401)
            response.set_header("WWW-Authenticate", R"(Basic realm="Tenon")");
          response.set_header(
              "Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
              "frame-ancestors 'none'");
          response.set_header("X-Content-Type-Options", "nosniff");
          response.set_header("Cache-Control", "no-store");
          return httplib::Server::HandlerResponse::Handled;
        });
  }

  ~HttplibServer() override {
    if (!listener_.joinable()) return;
    server_->stop();
    listener_.join();
  }

  // Sets the port, if that was left to the system.
  absl::Status Listen(Address& address) {
    const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
    const int port = address.port == 0                           ? server_->bind_to_any_port(host)
                     : server_->bind_to_port(host, address.port) ? address.port
                                                                 : -1;
    if (port < 0) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot listen on ", address.ToString(),
                       "\n  The port is in use, or the address is not this machine's. Choose "
                       "another with --http."));
    }
    address.port = port;
    listener_ = std::thread([this] { server_->listen_after_bind(); });
    // Until then, stop would do nothing.
    while (!server_->is_running()) std::this_thread::yield();
    return absl::OkStatus();
  }

 private:
  HttpResponse Answer(const httplib::Request& request) const {
    if (request.method != "GET" && request.method != "HEAD")
      return {.body = "only GET\n", .status = 405};
    if (request.path == "/healthz") return {"ok\n"};
    const auto route = routes_.find(request.path);
    if ((route == routes_.end() || route->second.needs_token) && !HasToken(request, token_)) {
      return {.body = "Give the cluster's token as the password, with any user name.\n",
              .status = 401};
    }
    if (route == routes_.end()) return {.body = "no such page\n", .status = 404};
    return route->second.handle(request.get_param_value("id"));
  }

  const std::unique_ptr<httplib::Server> server_;
  const std::string token_;
  const Routes routes_;
  std::thread listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& options,
                                                              const Credentials& credentials,
                                                              Routes routes) {
  const bool use_tls = credentials.use_tls && !options.no_tls && !options.address.is_loopback();
  std::unique_ptr<httplib::Server> server =
      use_tls ? std::make_unique<httplib::SSLServer>(credentials.certificate_file.c_str(),
                                                     credentials.key_file.c_str())
              : std::make_unique<httplib::Server>();
  if (!server->is_valid())
    return absl::InvalidArgumentError("--http cannot use --tls-cert and --tls-key");
  auto running =
      std::make_unique<HttplibServer>(std::move(server), credentials.token, std::move(routes));
  Address address = options.address;
  TENON_RETURN_IF_ERROR(running->Listen(address));
  LogInfo("serving ", use_tls ? "https" : "http", "://", address.ToString(), "/");
  return running;
}

}  // namespace tenon
