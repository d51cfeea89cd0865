#ifndef TENON_RPC_HTTP_SERVER_H_
#define TENON_RPC_HTTP_SERVER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/address.h"
#include "rpc/credentials.h"

namespace tenon {

struct HttpOptions {
  Address address;
  // Otherwise any address but loopback gets the cluster's TLS, since requests carry the token.
  bool no_tls = false;
};

struct HttpResponse {
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  int status = 200;
};

// Answers GET requests on threads of its own, until it is destroyed. It always serves /healthz.
class HttpServer {
 public:
  struct Route {
    // Gets the value of the query's "id".
    std::function<HttpResponse(const std::string&)> handle;
    // As "Authorization: Bearer TOKEN", or as the password that a browser asks for.
    bool needs_token = true;
  };
  // By path.
  using Routes = std::map<std::string, Route>;

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HttpOptions& options,
                                                           const Credentials& credentials,
                                                           Routes routes);

  virtual ~HttpServer() = default;
};

}  // namespace tenon

#endif  // TENON_RPC_HTTP_SERVER_H_
