#pragma once

#include "shm/stats/wait.hpp"

namespace shmlab {

// Stands in for a read, a write or a flush that takes `time`, charged to `event`: on the CPU if it
// is short enough to be a copy from or to the kernel's cache, and otherwise asleep. Nobody starts
// to sleep once the run is over, or a thousand queued processes would each sit theirs out.
inline void spend_io_time(Client& client, EventId event, Nanoseconds time) {
  constexpr Nanoseconds cached_max = 20 * microsecond;  // Also less than any real sleep takes.
  if (time == 0) return;
  const Wait wait(client, event);
  if (time <= cached_max) {
    cpu::compute(time);
  } else if (client.phase().peek() != Phase::stopping) {
    cpu::sleep_for(time);
  }
}

}  // namespace shmlab
