// The first lockless patch of 2014: the hand is a 32-bit counter that only ever goes up, and every
// tick divides it by the size of the pool.
#pragma once

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct AtomicModuloSweep : LocklessSweep<AtomicModuloSweep> {
  static constexpr HandKind hand_kind = HandKind::overflows;

  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    const uint32_t count = clock.descriptors.size();
    return clock.search(seeker, count, [&] {
      const uint32_t drawn = clock.control().hand.fetch_add(1);
      if (drawn == UINT32_MAX) count_overflow(clock, seeker);
      cpu::account(division_ns);
      return drawn % count;
    });
  }

 private:
  // The hand has jumped to buffer 0, skipping the rest of a pass. Until this is done, a bgwriter
  // sees it far behind where it was.
  static void count_overflow(const BufferClock& clock, Seeker& seeker) {
    constexpr uint64_t ticks = uint64_t{1} << 32;
    const uint64_t count = clock.descriptors.size();
    const uint64_t passes = (ticks + count - 1) / count;
    clock.lock(seeker.client);
    clock.control().passes.set(clock.control().passes.get() + passes);
    clock.unlock(seeker.client);
    seeker.tally.positions_unused.add(passes * count - ticks);
  }
};

}  // namespace shmlab
