// PostgreSQL up to 9.4: BufFreelistLock is held, exclusively, over the whole search.
#pragma once

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct LwLockSweep : LockedSweep {
  static constexpr bool has_lwlock = true;

  static Victim allocate(const BufferClock& clock, const Freelist& freelist, Seeker& seeker) {
    Client& client = seeker.client;
    Victim victim = freelist.under_strategy_lock() ? Victim{} : freelist.take(client);
    enter(clock, seeker);
    while (!victim && freelist.under_strategy_lock() && !freelist.looks_empty()) {
      victim = freelist.claim_popped(client, freelist.pop_locked());
    }
    if (!victim) victim = sweep_locked(clock, seeker);
    clock.unlock(client);
    return victim;
  }

  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    clock.lock(seeker.client);
    const Victim victim = sweep_locked(clock, seeker);
    clock.unlock(seeker.client);
    return victim;
  }

 private:
  static Victim sweep_locked(const BufferClock& clock, Seeker& seeker) {
    return clock.search(seeker, clock.descriptors.size(), [&] { return clock.tick_locked(); });
  }
};

}  // namespace shmlab
