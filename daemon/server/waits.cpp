#include "daemon/server/waits.hpp"

#include <algorithm>

#include "config/base/units.hpp"

namespace shmlab::sim {

LockUse& Waits::lock(const std::string& name) {
  return locks_.try_emplace(name, LockUse{name}).first->second;
}

void Waits::add_client_time(const std::string& name, TimeShare::Kind kind, double time_ns) {
  if (time_ns > 0) client_ns_[{name, kind}] += time_ns;
}

void Waits::add_sleeps(const std::string& event, double sleeps, double time_ns, double client_ns) {
  const std::string name = event.substr(event.find(':') + 1);
  const bool is_lock = event.starts_with("LWLock:") || event.starts_with("Lock:");
  add_client_time(name, is_lock ? TimeShare::Kind::lock : TimeShare::Kind::event, client_ns);
  if (!is_lock) return;
  LockUse& use = lock(name);
  use.sleeps += sleeps;
  use.wait_ns += time_ns;
}

void Waits::put_in(Trial& trial) const {
  for (const auto& [name, use] : locks_) trial.locks.push_back(use);
  std::ranges::stable_sort(trial.locks, std::greater{}, &LockUse::wait_ns);
  // Samples take in parallel workers, so the waits may come to more than the clients' own time.
  double waited = 0;
  for (const auto& [key, time] : client_ns_) waited += time;
  const double whole =
      std::max(trial.seconds * second * static_cast<double>(trial.client_ops.size()), waited);
  for (const auto& [key, time] : client_ns_) {
    trial.client_time.push_back({key.first, key.second, time / whole});
    if (key.second == TimeShare::Kind::event) trial.waits_ns[key.first] = time;
  }
}

}  // namespace shmlab::sim
