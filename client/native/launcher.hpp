// Forks the processes of a run. The daemon and `shmlab attach` both use it.
#pragma once

#include <sys/types.h>

#include "client/harness/run.hpp"

namespace shmlab {

class Launcher {
 public:
  Launcher(const Segment& segment, const Run& run, std::span<const std::byte> input,
           uint32_t trial_number, pid_t supervisor);

  // The child dies with this process. Throws RunError if it cannot fork.
  pid_t launch(const Process& process) const;

 private:
  int live(const Process& process) const;

  const Segment& segment_;
  const Run& run_;
  std::span<const std::byte> input_;
  pid_t supervisor_;
  uint64_t seed_;
  std::vector<int> cpus_;  // Empty when processes are not pinned.
  int niceness_;
};

// The next child that has ended, stopped or continued, with its status. Gives false if none has.
bool next_child_event(pid_t& pid, int& status);

// Kills these children of this process and waits for them.
void end_children(const std::vector<pid_t>& pids);

}  // namespace shmlab
