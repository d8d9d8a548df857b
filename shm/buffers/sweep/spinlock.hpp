// The baseline of the 2014 thread: a spinlock is taken on entry, released before any header is
// locked, and taken again for each further pop or tick.
#pragma once

#include <utility>

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct SpinLockSweep : LockedSweep {
  static Victim allocate(const BufferClock& clock, const Freelist& freelist, Seeker& seeker) {
    Client& client = seeker.client;
    const Victim listed = freelist.under_strategy_lock() ? Victim{} : freelist.take(client);
    enter(clock, seeker);
    if (listed) {
      clock.unlock(client);
      return listed;
    }
    while (freelist.under_strategy_lock() && !freelist.looks_empty()) {
      const BufferId buffer = freelist.pop_locked();
      clock.unlock(client);
      if (const Victim victim = freelist.claim_popped(client, buffer)) return victim;
      clock.lock(client);
    }
    return sweep(clock, seeker, true);
  }

  static Victim sweep(const BufferClock& clock, Seeker& seeker, bool locked = false) {
    return clock.search(seeker, clock.descriptors.size(), [&] {
      if (!std::exchange(locked, false)) clock.lock(seeker.client);
      const BufferId buffer = clock.tick_locked();
      clock.unlock(seeker.client);
      return buffer;
    });
  }
};

}  // namespace shmlab
