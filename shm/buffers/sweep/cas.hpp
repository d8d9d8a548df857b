// PostgreSQL 19: the atomic hand, and no header lock. A pinned buffer is passed over on a plain
// read; the usage count is lowered, and the victim pinned, by CAS.
#pragma once

#include "shm/buffers/sweep/atomic.hpp"

namespace shmlab {

struct CasSweep : LocklessSweep<CasSweep> {
  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    return clock.search</*locks_headers=*/false>(
        seeker, clock.descriptors.size(), [&] { return AtomicSweep::tick(clock, seeker.client); });
  }
};

}  // namespace shmlab
