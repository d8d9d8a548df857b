// A proposal of 2026: one fetch-add takes `sweep-batch` positions, which the process then uses in
// private, over as many allocations as it takes. A batch can straddle the end of the pool, so no
// one process is there to wrap the hand. It has 64 bits instead.
#pragma once

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct BatchedSweep : LocklessSweep<BatchedSweep> {
  static constexpr HandKind hand_kind = HandKind::wide;

  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    const uint32_t count = clock.descriptors.size();
    return clock.search(seeker, count, [&] {
      if (seeker.batch_next == seeker.batch_end) take_batch(clock, seeker);
      cpu::Observed<uint64_t>& unused = seeker.tally.positions_unused;
      unused.set(unused.get() - 1);
      cpu::account(division_ns);
      return static_cast<BufferId>(seeker.batch_next++ % count);
    });
  }

 private:
  static void take_batch(const BufferClock& clock, Seeker& seeker) {
    seeker.batch_next = clock.control().wide_hand.fetch_add(clock.batch_size);
    seeker.batch_end = seeker.batch_next + clock.batch_size;
    seeker.tally.positions_unused.add(clock.batch_size);
  }
};

}  // namespace shmlab
