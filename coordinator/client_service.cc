#include "coordinator/client_service.h"

#include "absl/functional/function_ref.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "rpc/server.h"
#include "rpc/transport.h"
#include "tenon/v1/coordinator_service.grpc.pb.h"

namespace tenon {
namespace {

constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);

class ClientService final : public v1::Coordinator::Service {
 public:
  ClientService(const Credentials& credentials, JobManager& jobs)
      : credentials_(credentials), jobs_(jobs) {}

  grpc::Status SubmitJob(grpc::ServerContext* context, const v1::SubmitJobRequest* request,
                         v1::JobStatus* response) override {
    return Serve(*context, [&] {
      TENON_ASSIGN_OR_RETURN(*response, jobs_.Submit(request->request_id(), request->job()));
      return Failpoint("submit.reply") ? absl::UnavailableError("the reply was lost")
                                       : absl::OkStatus();
    });
  }

  grpc::Status ExplainJob(grpc::ServerContext* context, const v1::JobSpec* request,
                          v1::Explanation* response) override {
    return Serve(*context, [&] {
      TENON_ASSIGN_OR_RETURN(*response->mutable_text(), jobs_.Explain(*request));
      return absl::OkStatus();
    });
  }

  grpc::Status GetJob(grpc::ServerContext* context, const v1::JobId* request,
                      v1::JobStatus* response) override {
    return Serve(*context, [&] {
      TENON_ASSIGN_OR_RETURN(*response, jobs_.Get(request->id(), absl::ZeroDuration()));
      return absl::OkStatus();
    });
  }

  grpc::Status WatchJob(grpc::ServerContext* context, const v1::JobId* request,
                        grpc::ServerWriter<v1::JobStatus>* writer) override {
    return Serve(*context, [&] {
      return Follow(*context, request->id(),
                    [&](const v1::JobStatus& status) { writer->Write(status); });
    });
  }

  grpc::Status CancelJob(grpc::ServerContext* context, const v1::JobId* request,
                         v1::JobStatus* response) override {
    return Serve(*context, [&] {
      jobs_.Cancel(request->id());
      return Follow(*context, request->id(), [&](const v1::JobStatus& status) {
        // Again, in case the job was listed a moment before it was scheduled.
        jobs_.Cancel(request->id());
        *response = status;
      });
    });
  }

  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListRequest* /*request*/,
                        v1::JobList* response) override {
    return Serve(*context, [&] {
      for (v1::JobStatus& job : jobs_.List()) *response->add_jobs() = std::move(job);
      return absl::OkStatus();
    });
  }

  grpc::Status ListWorkers(grpc::ServerContext* context, const v1::ListRequest* /*request*/,
                           v1::WorkerList* response) override {
    return Serve(*context, [&] {
      for (const v1::Overview::Worker& worker : jobs_.dispatcher().Workers()) {
        *response->add_workers() = worker.status();
      }
      return absl::OkStatus();
    });
  }

 private:
  grpc::Status Serve(const grpc::ServerContext& context,
                     absl::FunctionRef<absl::Status()> handle) const {
    const absl::Status allowed = CheckToken(credentials_, context);
    return ToGrpc(allowed.ok() ? handle() : allowed);
  }

  absl::Status Follow(const grpc::ServerContext& context, const std::string& job_id,
                      absl::FunctionRef<void(const v1::JobStatus&)> on_status) {
    while (!context.IsCancelled()) {
      TENON_ASSIGN_OR_RETURN(const v1::JobStatus status, jobs_.Get(job_id, kWatchInterval));
      on_status(status);
      if (HasEnded(status)) return absl::OkStatus();
    }
    return absl::UnavailableError("the call was ended");
  }

  const Credentials& credentials_;
  JobManager& jobs_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewClientService(const Credentials& credentials, JobManager& jobs) {
  return std::make_unique<ClientService>(credentials, jobs);
}

}  // namespace tenon
