// Submits a join to a cluster and follows it.

#include <filesystem>
#include <iostream>

#include "client/cluster_client.h"

namespace {

tenon::v1::JobSpec JoinOf(const char* left, const char* right, const char* key,
                          const char* output) {
  tenon::v1::JobSpec job;
  tenon::v1::Join& join = *job.mutable_query()->mutable_join();
  join.mutable_left()->mutable_read()->set_path(left);
  join.mutable_right()->mutable_read()->set_path(right);
  tenon::v1::Join::Key& columns = *join.add_keys();
  columns.set_left(key);
  columns.set_right(key);
  job.mutable_output()->set_path(output);
  job.set_working_directory(std::filesystem::current_path().string());
  return job;
}

absl::Status Run(const char* coordinator, const tenon::v1::JobSpec& job) {
  const auto address = tenon::Address::Parse(coordinator);
  if (!address.ok()) return address.status();
  // With no options, the token and the certificate come from ~/.config/tenon.
  const auto credentials = tenon::LoadCredentials({}, tenon::Role::kClient, absl::ZeroDuration());
  if (!credentials.ok()) return credentials.status();

  tenon::ClusterClient client({.coordinator = *address, .credentials = *credentials});
  const auto submitted = client.Submit(job);
  if (!submitted.ok()) return submitted.status();
  const auto ended = client.Wait(submitted->id(), [](const tenon::v1::JobStatus& status) {
    std::cerr << static_cast<int>(status.progress() * 100) << "%\n";
    return true;
  });
  if (!ended.ok()) return ended.status();
  if (ended->has_report()) std::cout << ended->report().output_rows() << " rows\n";
  return tenon::OutcomeOf(*ended);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) {
    std::cerr << "Usage: submit HOST:PORT LEFT RIGHT KEY OUTPUT\n";
    return 2;
  }
  const absl::Status status = Run(argv[1], JoinOf(argv[2], argv[3], argv[4], argv[5]));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
