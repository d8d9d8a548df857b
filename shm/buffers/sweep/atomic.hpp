// PostgreSQL 9.5 to 18: the hand moves by fetch-add, and may run past the end of the pool. The one
// process that draws a multiple of the pool's size takes it back. It does so under the spinlock, so
// that a bgwriter never sees the new hand with the old number of passes.
#pragma once

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct AtomicSweep : LocklessSweep<AtomicSweep> {
  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    return clock.search(seeker, clock.descriptors.size(),
                        [&] { return tick(clock, seeker.client); });
  }

  static BufferId tick(const BufferClock& clock, Client& client) {
    const uint32_t count = clock.descriptors.size();
    const uint32_t drawn = clock.control().hand.fetch_add(1);
    if (drawn < count) return drawn;
    cpu::account(division_ns);
    if (drawn % count == 0) wrap(clock, client, drawn + 1);
    return drawn % count;
  }

 private:
  // PostgreSQL adds one pass here, which loses one if the hand has reached exactly twice the
  // pool's size meanwhile. Adding as many as were taken off costs the same, and is always right.
  [[gnu::noinline]] static void wrap(const BufferClock& clock, Client& client, uint32_t expected) {
    StrategyControl& control = clock.control();
    const uint32_t count = clock.descriptors.size();
    while (true) {
      clock.lock(client);
      const bool wrapped = control.hand.compare_exchange(expected, expected % count);
      if (wrapped) control.passes.set(control.passes.get() + expected / count);
      clock.unlock(client);
      if (wrapped) return;
      client.count(clock.cas_retries);
    }
  }
};

}  // namespace shmlab
