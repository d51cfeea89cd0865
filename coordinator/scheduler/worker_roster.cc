#include "coordinator/scheduler/worker_roster.h"

namespace tenon {

void WorkerRoster::Join(const WorkerInfo& info, absl::Time now) {
  workers_.try_emplace(info.id);
  Update(info.id, [&](Worker& worker) {
    auto ref = std::make_shared<v1::Manifest::Holder>();
    ref->set_worker_id(info.id);
    ref->set_address(info.address);
    worker.ref = std::move(ref);
    worker.info = info;
    worker.last_heard = now;
  });
}

void WorkerRoster::Remove(const std::string& id) {
  if (const auto found = workers_.find(id); found != workers_.end()) {
    Unlist(found->second);
    workers_.erase(found);
  }
}

const WorkerRoster::Worker* WorkerRoster::Find(const std::string& id) const {
  const auto found = workers_.find(id);
  return found == workers_.end() ? nullptr : &found->second;
}

void WorkerRoster::Update(const std::string& id, absl::FunctionRef<void(Worker&)> change) {
  const auto found = workers_.find(id);
  if (found == workers_.end()) return;
  Worker& worker = found->second;
  Unlist(worker);
  change(worker);
  if (!worker.takes_tasks()) return;
  ++active_;
  if (worker.attempts.size() < worker.info.slots) free_[KeyOf(worker)] = &worker;
}

const WorkerRoster::Worker* WorkerRoster::Pick(
    absl::FunctionRef<bool(const Worker&)> is_wanted) const {
  for (const auto& [key, worker] : free_) {
    if (is_wanted(*worker)) return worker;
  }
  return nullptr;
}

WorkerRoster::FreeKey WorkerRoster::KeyOf(const Worker& worker) {
  return {static_cast<int64_t>(worker.attempts.size()) - worker.info.slots, worker.last_attempt,
          worker.info.id};
}

void WorkerRoster::Unlist(const Worker& worker) {
  if (!worker.takes_tasks()) return;
  --active_;
  free_.erase(KeyOf(worker));
}

}  // namespace tenon
