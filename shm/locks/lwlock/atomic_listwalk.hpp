// The LWLock of PostgreSQL 9.6 to 11, and of 12 to 15 before 2024. A process that leaves the wait
// list walks it to see whether it is still there, which is quadratic when many do.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct AtomicListWalkLwLock : AtomicProtocol<AtomicListWalkLwLock> {
  static constexpr bool marks_pending_wakes = false;
  static constexpr bool clears_has_waiters_early = false;
};

}  // namespace shmlab
