// Calls every method of a running coordinator and worker as raw gRPC, the way a foreign client
// would.

#include <grpcpp/generic/generic_stub.h>

#include <atomic>
#include <functional>
#include <future>

#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "coordinator/coordinator_process.h"
#include "core/base/version.h"
#include "core/storage/paths.h"
#include "rpc/certificate.h"
#include "rpc/transport.h"
#include "tenon/v1/coordinator_service.pb.h"
#include "tenon/v1/worker_service.pb.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"
#include "worker/worker_process.h"

namespace tenon {
namespace {

using absl::StatusCode;

constexpr char kAttach[] = "/tenon.v1.WorkerLink/Attach";
constexpr char kFetch[] = "/tenon.v1.Blocks/Fetch";
constexpr char kSubmit[] = "/tenon.v1.Coordinator/SubmitJob";
constexpr char kListWorkers[] = "/tenon.v1.Coordinator/ListWorkers";

// From the descriptors, so that a new method is tested without being named here.
std::vector<std::string> AllMethods() {
  std::vector<std::string> methods;
  for (const auto* file :
       {v1::JobId::descriptor()->file(), v1::WorkerMessage::descriptor()->file()}) {
    for (int index = 0; index < file->service_count(); ++index) {
      const auto& service = *file->service(index);
      for (int method = 0; method < service.method_count(); ++method) {
        methods.push_back(
            absl::StrCat("/", service.full_name(), "/", service.method(method)->name()));
      }
    }
  }
  return methods;
}

// Sends one message, and returns the first answer. Without a token in `credentials`, sends none.
absl::StatusOr<std::string> CallAt(const std::string& address, const Credentials& credentials,
                                   const std::string& method, const std::string& request) {
  grpc::GenericStub stub(OpenChannel(address, credentials));
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  if (!credentials.token.empty()) AddToken(credentials, context);
  const auto await = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };

  const auto call = stub.PrepareCall(&context, method, &queue);
  call->StartCall(&queue);
  grpc::Slice answer;
  if (await()) {
    const grpc::Slice slice(request);
    call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &queue);
    await();
    for (grpc::ByteBuffer buffer; call->Read(&buffer, &queue), await();) {
      if (answer.size() == 0) buffer.DumpToSingleSlice(&answer);
    }
  }
  grpc::Status status;
  call->Finish(&status, &queue);
  await();
  if (!status.ok()) return FromGrpc(status);
  return std::string(answer.begin(), answer.end());
}

class ServicesTest : public testing::Test {
 protected:
  ~ServicesTest() override {
    stop_worker_ = 2;
    if (worker_.joinable()) worker_.join();
    stop_coordinator_.set_value();
    if (coordinator_.joinable()) coordinator_.join();
  }

  void Start(CredentialOptions options) {
    options.config_folder = folder_.Path("config");
    ASSERT_OK(MakeMissingCredentials(options));
    ASSERT_OK_AND_ASSIGN(credentials_,
                         LoadCredentials(options, Role::kServer, absl::ZeroDuration()));
    ASSERT_OK_AND_ASSIGN(root_, RealPath(ParentOf(folder_.Write("data/a.csv", "k,v\n1,2\n"))));
    const Address any_port = {"127.0.0.1", 0};
    const Confinement confinement = {.roots = {root_}};

    const CoordinatorOptions coordinator = {.listen = any_port,
                                            .credentials = credentials_,
                                            .confinement = confinement,
                                            .state_folder = folder_.Path("state")};
    coordinator_ = std::thread([this, coordinator] {
      EXPECT_OK(RunCoordinator(coordinator, [&](const Address& address) {
        listening_.set_value(address);
        stop_coordinator_.get_future().wait();
        return absl::OkStatus();
      }));
    });
    const WorkerOptions worker = {.coordinator = listening_.get_future().get(),
                                  .listen = any_port,
                                  .credentials = credentials_,
                                  .confinement = confinement,
                                  .scratch_folder = folder_.Path("scratch"),
                                  .memory_bytes = uint64_t{128} << 20};
    coordinator_address_ = worker.coordinator.ToString();
    worker_ = std::thread([this, worker] { EXPECT_OK(RunWorker(worker, stop_worker_)); });
    v1::WorkerList list;
    for (; list.workers().empty(); absl::SleepFor(absl::Milliseconds(5))) {
      ASSERT_OK_AND_ASSIGN(const std::string answer, Call(kListWorkers, ""));
      ASSERT_TRUE(list.ParseFromString(answer));
    }
    worker_address_ = list.workers(0).address();
  }

  absl::StatusOr<std::string> CallAs(const Credentials& caller, const std::string& method,
                                     const std::string& request = "") const {
    return CallAt(method == kFetch ? worker_address_ : coordinator_address_, caller, method,
                  request);
  }

  absl::StatusOr<std::string> Call(const std::string& method, const std::string& request) const {
    return CallAs(credentials_, method, request);
  }

  v1::SubmitJobRequest SelfJoin(const std::string& output) const {
    v1::SubmitJobRequest request;
    request.mutable_job()->set_working_directory(root_);
    request.mutable_job()->mutable_output()->set_path(output);
    v1::Join& join = *request.mutable_job()->mutable_query()->mutable_join();
    join.mutable_left()->mutable_read()->set_path("a.csv");
    join.mutable_right()->mutable_read()->set_path("a.csv");
    join.add_keys()->set_left("k");
    join.mutable_keys(0)->set_right("k");
    return request;
  }

  void ExpectStillServing() const {
    ASSERT_OK_AND_ASSIGN(const std::string answer,
                         Call(kSubmit, SelfJoin("next.csv").SerializeAsString()));
    v1::JobStatus status;
    ASSERT_TRUE(status.ParseFromString(answer));
    v1::JobId id;
    id.set_id(status.id());
    EXPECT_OK(Call("/tenon.v1.Coordinator/WatchJob", id.SerializeAsString()));
    EXPECT_EQ(folder_.Read("data/next.csv"), "k,v,v_right\n1,2,2\n");
    EXPECT_THAT(Call(kFetch, ""), FailsWith(StatusCode::kInvalidArgument, "name attempts"));
  }

  void ExpectTokenIsNeeded() const {
    const std::string& right = credentials_.token;
    for (const std::string& token :
         {std::string(), std::string(right.size(), '0'), right.substr(1), right + "0"}) {
      Credentials caller = credentials_;
      caller.token = token;
      for (const std::string& method : AllMethods()) {
        EXPECT_THAT(CallAs(caller, method), FailsWith(StatusCode::kUnauthenticated, "token"))
            << method;
      }
    }
  }

  void ExpectNoConnection(const Credentials& caller) const {
    for (const char* method : {kListWorkers, kAttach, kFetch}) {
      EXPECT_THAT(CallAs(caller, method), FailsWith(StatusCode::kUnavailable, "")) << method;
    }
  }

  TempFolder folder_;
  std::string root_;
  Credentials credentials_;
  std::string coordinator_address_;
  std::string worker_address_;

 private:
  std::promise<Address> listening_;
  std::promise<void> stop_coordinator_;
  std::atomic<int> stop_worker_ = 0;
  std::thread coordinator_;
  std::thread worker_;
};

TEST_F(ServicesTest, EveryMethodNeedsTheToken) {
  ASSERT_THAT(AllMethods(), testing::IsSupersetOf({kAttach, kFetch, kSubmit}));
  ASSERT_NO_FATAL_FAILURE(Start({}));
  ExpectTokenIsNeeded();
  ExpectStillServing();
}

TEST_F(ServicesTest, EveryMethodNeedsTheTokenWithoutTls) {
  ASSERT_NO_FATAL_FAILURE(Start({.no_tls = true}));
  ExpectTokenIsNeeded();
  ExpectStillServing();
}

TEST_F(ServicesTest, HealthChecksNeedNoToken) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  Credentials caller = credentials_;
  caller.token.clear();
  for (const std::string& address : {coordinator_address_, worker_address_}) {
    EXPECT_OK(CallAt(address, caller, "/grpc.health.v1.Health/Check", ""));
  }
}

TEST_F(ServicesTest, TlsIsNeededAndChecked) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  Credentials plain = credentials_;
  plain.use_tls = false;
  ExpectNoConnection(plain);
  Credentials misnamed = credentials_;
  misnamed.cluster_name = "another";
  ExpectNoConnection(misnamed);
  Credentials foreign = credentials_;
  foreign.authority = MakeSelfSignedCertificate("tenon")->certificate;
  ExpectNoConnection(foreign);
  ExpectStillServing();
}

TEST_F(ServicesTest, MutualTlsNeedsATrustedCertificateBesidesTheToken) {
  ASSERT_NO_FATAL_FAILURE(Start({.mutual_tls = true}));
  Credentials nameless = credentials_;
  nameless.mutual_tls = false;
  ExpectNoConnection(nameless);
  ASSERT_OK_AND_ASSIGN(const KeyPair other, MakeSelfSignedCertificate("tenon"));
  Credentials foreign = credentials_;
  foreign.certificate = other.certificate;
  foreign.key = other.key;
  ExpectNoConnection(foreign);
  ExpectTokenIsNeeded();
  ExpectStillServing();
}

TEST_F(ServicesTest, OversizedAndUnparsableMessagesGetErrors) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  for (const std::string& method : AllMethods()) {
    EXPECT_FALSE(Call(method, "\xff\xff\xff\xff not a message").ok()) << method;
    EXPECT_THAT(Call(method, std::string(9 << 20, 'x')),
                FailsWith(StatusCode::kResourceExhausted, ""))
        << method;
  }
  ExpectStillServing();
}

TEST_F(ServicesTest, MalformedJobsGetErrors) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  const auto join = [](v1::JobSpec& job) { return job.mutable_query()->mutable_join(); };
  const auto options = [&](v1::JobSpec& job) {
    return join(job)->mutable_left()->mutable_read()->mutable_options();
  };
  const std::vector<std::function<void(v1::JobSpec&)>> faults = {
      [](v1::JobSpec& job) { job.Clear(); },
      [](v1::JobSpec& job) { job.clear_output(); },
      [](v1::JobSpec& job) { job.set_working_directory("relative"); },
      [](v1::JobSpec& job) { job.mutable_output()->set_path(std::string("a\0b", 3)); },
      [](v1::JobSpec& job) { job.mutable_output()->set_path(std::string(100000, '\xff')); },
      [&](v1::JobSpec& job) { join(job)->clear_left(); },
      [&](v1::JobSpec& job) { join(job)->clear_keys(); },
      [&](v1::JobSpec& job) { join(job)->set_kind(static_cast<v1::Join::Kind>(99)); },
      [&](v1::JobSpec& job) { join(job)->set_strategy(static_cast<v1::Join::Strategy>(99)); },
      [&](v1::JobSpec& job) { options(job)->set_quote("two"); },
      [&](v1::JobSpec& job) { options(job)->set_delimiter("\n"); },
      [](v1::JobSpec& job) {
        const v1::Relation input = job.query();
        *job.mutable_query()->mutable_filter()->mutable_input() = input;
        job.mutable_query()->mutable_filter()->set_condition(std::string(1 << 20, '('));
      },
      [](v1::JobSpec& job) {
        v1::Relation* node = job.mutable_query();
        for (int depth = 0; depth < 200; ++depth) node = node->mutable_filter()->mutable_input();
      },
  };
  for (size_t index = 0; index < faults.size(); ++index) {
    v1::SubmitJobRequest request = SelfJoin(absl::StrCat("out-", index));
    faults[index](*request.mutable_job());
    EXPECT_FALSE(Call(kSubmit, request.SerializeAsString()).ok()) << "fault " << index;
  }
  EXPECT_THAT(folder_.List("data"), testing::ElementsAre("a.csv"));
  ExpectStillServing();
}

TEST_F(ServicesTest, BlocksThatAreMissingNeverLookEmpty) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  v1::FetchRequest request;
  request.set_job_id("unknown");
  request.add_attempts(1);
  request.set_partitions(UINT32_MAX);
  EXPECT_THAT(Call(kFetch, request.SerializeAsString()),
              FailsWith(StatusCode::kUnavailable, "no longer has"));
}

TEST_F(ServicesTest, WorkersThatDoNotFitAreRefusedWithTheReason) {
  ASSERT_NO_FATAL_FAILURE(Start({}));
  v1::WorkerMessage message;
  v1::WorkerMessage::Hello& hello = *message.mutable_hello();
  const auto expect_refusal = [&](const char* reason) {
    EXPECT_THAT(Call(kAttach, message.SerializeAsString()),
                FailsWith(StatusCode::kFailedPrecondition, reason));
  };
  hello.set_protocol_version(kProtocolVersion + 1);
  expect_refusal("protocol version");
  hello.set_protocol_version(kProtocolVersion);
  expect_refusal("malformed");
  hello.set_worker_id("w");
  hello.set_threads(1);
  hello.set_task_bytes(1);
  expect_refusal("no --root of this worker is shared");
  // An empty mount point, and then another disk at the same path.
  hello.add_roots()->set_path(root_);
  expect_refusal("holds other files here");
  hello.mutable_roots(0)->add_names("b.csv");
  expect_refusal("holds other files here");
  ExpectStillServing();
}

}  // namespace
}  // namespace tenon
