// A real process that the daemon watches: its own child, or one that `shmlab attach` forked.
#pragma once

#include <sys/types.h>

#include "client/harness/workload.hpp"

namespace shmlab {

class Child {
 public:
  Child(const Process& process, const ProcStats& stats, pid_t pid, pid_t parent);

  const Process& process() const { return process_; }
  const ProcStats& stats() const { return *stats_; }
  pid_t pid() const { return pid_; }
  std::string name() const;  // "client 3 (pid 71)"
  bool gone() const { return gone_; }

  // Takes note of a status from waitpid. Says what went wrong, or nothing for a clean exit.
  std::string note_event(int wait_status);
  // The same from the kernel's own word, for when the parent is in no state to report.
  std::string look_for_event();

  Nanoseconds cpu_time() const;

  // Does not wait. Harmless if the process has gone, even if its pid is in use again.
  void kill() const;
  void await_death();

 private:
  bool is_ours() const;

  Process process_;
  const ProcStats* stats_;
  pid_t pid_;
  pid_t parent_;
  clockid_t cpu_clock_ = 0;
  bool has_cpu_clock_;
  bool gone_ = false;
};

}  // namespace shmlab
