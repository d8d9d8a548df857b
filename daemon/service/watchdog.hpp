// Tells a stalled run from a slow one. Time alone cannot: with a thousand processes on two CPUs, a
// healthy ticket lock changes hands once in seconds. So a run has stalled only if nothing has been
// achieved for a while and every process has had its chance: it is asleep, or has used CPU in vain.
#pragma once

#include <span>

#include "daemon/service/child.hpp"

namespace shmlab {

class Watchdog {
 public:
  enum class Verdict : uint8_t {
    live,     // Something was achieved since the last look, or a process still can.
    suspect,  // Nothing moves, but a timed sleep may yet end.
    stalled,
  };

  Watchdog(const Settings& settings, Nanoseconds now);

  // `progress` is any number that changes when the run achieves something.
  Verdict look(Nanoseconds now, uint64_t progress, std::span<const Child> children);
  Nanoseconds quiet_time(Nanoseconds now) const { return now - last_progress_at_; }

 private:
  bool can_still_move(const Child& child, Nanoseconds cpu_before) const;

  Nanoseconds operation_time_;  // A generous bound on the work and timed sleeps of one operation.
  Nanoseconds patience_;
  uint64_t progress_ = 0;
  Nanoseconds last_progress_at_;
  std::vector<Nanoseconds> cpu_when_quiet_began_;
};

// For each lock that is held or wanted, its holders and waiters; then what the others wait for.
std::vector<std::string> describe_waits(std::span<const Child> children, const Catalog& catalog);

}  // namespace shmlab
