// One run as the daemon sees it: its memory, its processes, and the timing of its window.
#pragma once

#include "client/harness/window.hpp"
#include "client/native/launcher.hpp"
#include "client/native/shared_block.hpp"
#include "daemon/service/host_load.hpp"
#include "daemon/service/watchdog.hpp"

namespace shmlab {

struct RunRequest {
  Settings point;
  Descriptor input;
  uint32_t trial_number;
  pid_t parent;  // Who forks the processes: the daemon, or `shmlab attach`.
};

class SupervisedRun {
 public:
  enum class Health : uint8_t {
    well,
    queued_after_deadline,  // Live, but its processes are still waiting for each other.
    stalled,
  };

  SupervisedRun(const Segment& segment, RunRequest request, ProcNumber first_slot,
                const std::vector<Child>& background);

  const Run& run() const { return run_; }
  const SharedBlock& memory() const { return memory_; }
  pid_t parent() const { return request_.parent; }
  ProcNumber first_slot() const { return first_slot_; }
  Launcher launcher() const {
    return {segment_, run_, input_.bytes(), request_.trial_number, getpid()};
  }

  // In the order of Run::processes().
  void add_child(pid_t pid);
  Child* find_child(pid_t pid);  // Null unless it is one that has not gone.
  std::vector<Child>& children() { return children_; }
  const std::vector<Child>& children() const { return children_; }
  bool all_gone();

  // Moves through the phases. Returns when it next has something to do.
  Nanoseconds advance(Nanoseconds now);
  // Closes the window early, and tells the processes to finish.
  void finish();
  // For the watchdog; call it a few times a second.
  Health examine(Nanoseconds now);
  Nanoseconds quiet_time(Nanoseconds now) const { return watchdog_.quiet_time(now); }

  Phase phase() const { return window_.phase(); }
  Nanoseconds age(Nanoseconds now) const { return now - created_at_; }
  // Closes the window, if it is still open.
  Trial result();

 private:
  // What the kernel says at one edge of the window.
  struct Meters {
    std::vector<Nanoseconds> cpu_times;
    HostLoad load;
  };

  bool all_ready() const;
  Sample read_meters(Window::Edge edge);
  uint64_t progress() const;

  const Segment& segment_;
  const std::vector<Child>& background_;
  RunRequest request_;
  ProcNumber first_slot_;
  Mapping input_;
  SharedBlock memory_;
  Run run_;
  std::vector<Child> children_;
  std::map<pid_t, size_t> positions_;  // In `children_`.
  size_t first_living_ = 0;            // All before it have gone.

  Window window_;
  Nanoseconds created_at_;
  Watchdog watchdog_;
  std::optional<Meters> opening_;
  Meters closing_;
};

}  // namespace shmlab
