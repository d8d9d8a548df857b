// A handle on one spinlock, of whichever strategy the segment uses. README.md says how to add one.
#pragma once

#include "shm/core/client.hpp"
#include "shm/locks/lock_set.hpp"
#include "shm/locks/settings.hpp"

namespace shmlab {

struct SpinLock {
  std::byte* address;
  LockId id;

  void acquire(Client& client) const;
  bool try_acquire(Client& client) const;
  void release(Client& client) const;

  // For a loop that has already switched on the strategy.
  template <typename Strategy>
  [[gnu::always_inline]] void acquire_as(Client& client) const {
    if (!is_inner()) client.stats_of(id).acquires.add(1);
    reinterpret_cast<Strategy*>(address)->acquire(client, id_in_mode());
    client.note_held(id_in_mode());
  }
  template <typename Strategy>
  [[gnu::always_inline]] void release_as(Client& client) const {
    reinterpret_cast<Strategy*>(address)->release(client, id_in_mode());
    client.note_released(id);
  }

  static Shape shape(const Settings& strategies);
  static Shape process_shape(const Settings& strategies);

  // The spinlock inside an LWLock is charged to that lock, and is no acquisition of its own.
  bool is_inner() const { return id.mode() == Mode::inner_spin; }
  LockId id_in_mode() const { return is_inner() ? id : id.in(Mode::spin); }
};

using SpinLocks = LockArray<SpinLock>;
using SpinLockField = LockField<SpinLock>;

}  // namespace shmlab
