// A run's processes on a modelled machine, and the watch kept over them.
#pragma once

#include "daemon/model/computer.hpp"
#include "daemon/sim/world.hpp"

namespace shmlab::sim {

class ModelledRun : public Host {
 public:
  ModelledRun(const Settings& settings, const PageInput& input, const Machine& machine,
              uint64_t seed);

  const World& world() const { return world_; }
  Computer& computer() { return computer_; }
  Nanoseconds now() { return computer_.now(); }
  uint64_t ops() const;

  // Runs until the time or the total of accesses is reached. Returns false, sooner, when the run's
  // own processes have all done their work or it has failed.
  bool advance(Nanoseconds until, uint64_t accesses_max = UINT64_MAX);
  // Returns false if it failed before every process had reached the start.
  bool reach_gate();
  // Once the window is closed, lets every process end, and adds what went wrong, then or before,
  // that none of them recorded.
  void finish(Violations& violations);

  void wait_for_start(Client& client) override;
  void wait_for_end(Client& client) override;

 private:
  void live(const Process& process);
  void note_end_of_work();
  bool run_while(const std::function<bool()>& wanted, Nanoseconds until, uint64_t accesses_max);
  uint64_t progress() const;
  bool all_waiting() const;
  void watch();
  void declare_stuck(std::string kind, std::string message);

  World world_;
  Computer computer_;  // After the world, which its processes use as they unwind.
  uint64_t seed_;
  size_t at_gate_ = 0;
  size_t foreground_left_;
  size_t unfinished_;
  bool failed_ = false;
  bool work_is_done_ = false;
  std::optional<Violation> stuck_;

  uint64_t progress_ = 0;
  Nanoseconds progressed_at_ = 0;
  Nanoseconds last_busy_at_ = 0;
  uint64_t accesses_at_progress_ = 0;
  Nanoseconds next_watch_at_ = 0;
  uint64_t next_watch_accesses_ = 0;
};

}  // namespace shmlab::sim
