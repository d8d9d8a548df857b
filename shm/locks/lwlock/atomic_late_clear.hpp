// The LWLock of PostgreSQL 12 and 13, since the constant-time wait list was back-patched. The flag
// that says there are waiters outlasts them, so one more release takes the list's lock.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct AtomicLateClearLwLock : AtomicProtocol<AtomicLateClearLwLock> {
  static constexpr bool clears_has_waiters_early = false;
};

}  // namespace shmlab
