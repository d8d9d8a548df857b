// PostgreSQL's spinlock from 9.4. The first attempt is a bare exchange; after that a waiter reads
// its own copy of the line, and exchanges only when the lock looks free.
#pragma once

#include "shm/locks/spinlock/tas.hpp"

namespace shmlab {

struct TtasSpinLock : TasSpinLock {
  void acquire(Client& client, LockId id) {
    if (!try_acquire(client, id)) wait_and_acquire(client, id);
  }

 private:
  [[gnu::noinline]] void wait_and_acquire(Client& client, LockId id) {
    Backoff backoff(client, id);
    while (true) {
      backoff.until(locked, [](bool held) { return !held; });
      if (try_acquire(client, id)) return;
      backoff.pause();
    }
  }
};

}  // namespace shmlab
