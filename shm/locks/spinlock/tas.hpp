// Test-and-set, as on x86-64 up to PostgreSQL 9.3. Every spin is an exchange, so each waiter keeps
// taking the cache line away from the holder.
#pragma once

#include "shm/locks/backoff.hpp"

namespace shmlab {

struct TasSpinLock {
  cpu::Atomic<bool> locked;
  SHMLAB_FIELDS(locked)

  bool try_acquire(Client& /*client*/, LockId /*id*/) { return !locked.exchange(true); }

  void acquire(Client& client, LockId id) {
    if (try_acquire(client, id)) return;
    Backoff backoff(client, id);
    while (!try_acquire(client, id)) backoff.pause();
  }

  void release(Client& /*client*/, LockId /*id*/) {
    locked.store(false, cpu::release);  // Publishes the guarded data to the next exchange.
  }

  bool at_rest() const { return !locked.peek(); }
};

}  // namespace shmlab
