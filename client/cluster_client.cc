#include "client/cluster_client.h"

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/base/random_id.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "rpc/transport.h"
#include "tenon/v1/coordinator_service.grpc.pb.h"

namespace tenon {
namespace {

using Stub = v1::Coordinator::Stub;

constexpr absl::Duration kRetryInterval = absl::Milliseconds(100);

v1::JobId IdOf(const std::string& job_id) {
  v1::JobId id;
  id.set_id(Printable(job_id));
  return id;
}

}  // namespace

class ClusterClient::Connection {
 public:
  explicit Connection(Options options) : options_(std::move(options)) {}

  // No call has a deadline: planning may take long, and keepalives notice a coordinator that is
  // gone.
  absl::Status Call(absl::FunctionRef<grpc::Status(Stub&, grpc::ClientContext&)> call) {
    last_answer_ = absl::Now();
    while (true) {
      if (channel_ == nullptr)
        channel_ = OpenChannel(options_.coordinator.ToString(), options_.credentials);
      grpc::ClientContext context;
      AddToken(options_.credentials, context);
      Stub stub(channel_);
      absl::Status status = FromGrpc(call(stub, context));
      // A coordinator that shuts down cancels its calls.
      if (!absl::IsUnavailable(status) && !absl::IsCancelled(status)) {
        NoteAnswer();
        return status;
      }
      // A peer means that the call got through, and may have been carried out.
      if (!context.peer().empty() && !has_answered_ &&
          channel_->GetState(false) != GRPC_CHANNEL_TRANSIENT_FAILURE) {
        NoteAnswer();
      }
      if (absl::Now() - last_answer_ >
          (has_answered_ ? options_.reconnect_patience : options_.connect_patience)) {
        return absl::UnavailableError(absl::StrCat("cannot reach the coordinator at ",
                                                   options_.coordinator.ToString(), "\n  ",
                                                   status.message(),
                                                   "\n  Check that it is running, and that both "
                                                   "ends have the same certificate or --no-tls."));
      }
      // A new channel has no back-off to wait out, and looks the name up again.
      channel_.reset();
      absl::SleepFor(kRetryInterval);
    }
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               const Request& request) {
    Response response;
    TENON_RETURN_IF_ERROR(Call([&](Stub& stub, grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    }));
    return response;
  }

  void NoteAnswer() {
    has_answered_ = true;
    last_answer_ = absl::Now();
  }

 private:
  const Options options_;
  std::shared_ptr<grpc::Channel> channel_;
  bool has_answered_ = false;
  absl::Time last_answer_;
};

ClusterClient::ClusterClient(Options options)
    : connection_(std::make_unique<Connection>(std::move(options))) {}

ClusterClient::~ClusterClient() = default;

absl::StatusOr<v1::JobStatus> ClusterClient::Submit(const v1::JobSpec& spec) {
  v1::SubmitJobRequest request;
  *request.mutable_job() = spec;
  request.set_request_id(RandomHex(16));
  return connection_->Ask(&Stub::SubmitJob, request);
}

absl::StatusOr<std::string> ClusterClient::Explain(const v1::JobSpec& spec) {
  TENON_ASSIGN_OR_RETURN(const v1::Explanation explanation,
                         connection_->Ask(&Stub::ExplainJob, spec));
  return explanation.text();
}

absl::StatusOr<v1::JobStatus> ClusterClient::Get(const std::string& job_id) {
  return connection_->Ask(&Stub::GetJob, IdOf(job_id));
}

absl::StatusOr<v1::JobStatus> ClusterClient::Wait(const std::string& job_id,
                                                  const JobObserver& observer) {
  v1::JobStatus last;
  last.set_id(IdOf(job_id).id());
  bool go_on = true;
  TENON_RETURN_IF_ERROR(connection_->Call([&](Stub& stub, grpc::ClientContext& context) {
    const auto reader = stub.WatchJob(&context, IdOf(job_id));
    for (v1::JobStatus status; go_on && reader->Read(&status); go_on = observer(last)) {
      connection_->NoteAnswer();
      last = status;
    }
    if (!go_on) context.TryCancel();
    const grpc::Status status = reader->Finish();
    if (go_on && !status.ok()) go_on = observer(last);
    return go_on ? status : grpc::Status::OK;
  }));
  return go_on ? last : Cancel(job_id);
}

absl::StatusOr<v1::JobStatus> ClusterClient::Cancel(const std::string& job_id) {
  return connection_->Ask(&Stub::CancelJob, IdOf(job_id));
}

absl::StatusOr<std::vector<v1::JobStatus>> ClusterClient::Jobs() {
  TENON_ASSIGN_OR_RETURN(const v1::JobList list,
                         connection_->Ask(&Stub::ListJobs, v1::ListRequest()));
  return std::vector(list.jobs().begin(), list.jobs().end());
}

absl::StatusOr<std::vector<v1::WorkerStatus>> ClusterClient::Workers() {
  TENON_ASSIGN_OR_RETURN(const v1::WorkerList list,
                         connection_->Ask(&Stub::ListWorkers, v1::ListRequest()));
  return std::vector(list.workers().begin(), list.workers().end());
}

absl::Status OutcomeOf(const v1::JobStatus& ended) {
  if (ended.state() == v1::JobStatus::STATE_SUCCEEDED) return absl::OkStatus();
  return {static_cast<absl::StatusCode>(std::max(ended.error_code(), 1U)),
          PrintableLines(ended.error())};
}

}  // namespace tenon
