// Sorts PostgreSQL's wait events into a trial's locks and other waits.
#pragma once

#include "config/wire/trial.hpp"

namespace shmlab::sim {

class Waits {
 public:
  LockUse& lock(const std::string& name);
  // `event` is such as "LWLock:ProcArray". The times are of all processes, and of the clients.
  void add_sleeps(const std::string& event, double sleeps, double time_ns, double client_ns);
  void add_client_time(const std::string& name, TimeShare::Kind kind, double time_ns);

  void put_in(Trial& trial) const;

 private:
  std::map<std::string, LockUse> locks_;
  std::map<std::pair<std::string, TimeShare::Kind>, double> client_ns_;
};

}  // namespace shmlab::sim
