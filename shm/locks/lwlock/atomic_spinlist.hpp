// The LWLock of PostgreSQL 9.5: the state is atomic, but the wait list still has a spinlock.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"
#include "shm/locks/lwlock/inner_spinlock.hpp"

namespace shmlab {

struct AtomicSpinListLwLock : AtomicProtocol<AtomicSpinListLwLock> {
  static constexpr bool has_inner_spinlock = true;
  static constexpr bool marks_pending_wakes = false;
  static constexpr bool clears_has_waiters_early = false;

  void lock_list(Client& client, LockId id) { inner_spinlock(this, id).acquire(client); }
  void unlock_list(Client& client, LockId id) { inner_spinlock(this, id).release(client); }

  void unlock_list_with_flags(Client& client, LockId id, uint32_t clear, uint32_t set) {
    change_flags(clear, set);
    unlock_list(client, id);
  }
};

}  // namespace shmlab
