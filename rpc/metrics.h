#ifndef TENON_RPC_METRICS_H_
#define TENON_RPC_METRICS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "rpc/http_server.h"

namespace tenon {

// One answer to /metrics, in Prometheus's text format. Names get the prefix "tenon_", and those
// that end in "_total" are counters. The values are read from their owners at each request, so
// there is no registry to keep in step.
class MetricsPage {
 public:
  // Starts with the metrics of any process.
  MetricsPage();

  void Add(absl::string_view name, absl::string_view help, uint64_t value);

  // Starts a metric whose values follow. `labels` is the program's own text, such as
  // state="failed".
  void Start(absl::string_view name, absl::string_view help);
  void AddValue(absl::string_view labels, uint64_t value);

  HttpResponse Finish() const { return {text_, "text/plain; version=0.0.4; charset=utf-8"}; }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace tenon

#endif  // TENON_RPC_METRICS_H_
