// An LWLock that is only ever taken exclusive, and whose holder can show its progress. Others wait
// for that to change, or for the lock to be free, and never take it. It works with any strategy.
#pragma once

#include <optional>

#include "shm/locks/doorbell.hpp"
#include "shm/locks/lwlock.hpp"

namespace shmlab {

struct Progress {
  cpu::Atomic<uint64_t> value;
  Doorbell changed;  // Stands in for the wait list of a strategy that has no variable.
  SHMLAB_FIELDS(value, changed)
};

struct ProgressLock {
  static constexpr uint64_t unknown = 0;  // What a holder shows until it publishes.

  LwLock lock;
  Progress& progress;
  bool under_list_lock;  // See LockVariable.

  // Returns false if it had to sleep.
  bool acquire(Client& client) const;
  void publish(Client& client, uint64_t value) const;
  void release(Client& client) const;
  // Returns what the holder shows, once that is not `old`, or nothing once the lock is free.
  std::optional<uint64_t> wait_for_change(Client& client, uint64_t old) const;
};

}  // namespace shmlab
