// A handle on one reader-writer lock, of whichever strategy the segment uses. README.md says how
// to add one.
#pragma once

#include "shm/core/client.hpp"
#include "shm/locks/lock_set.hpp"
#include "shm/locks/settings.hpp"

namespace shmlab {

struct LwLock {
  std::byte* address;
  LockId id;

  // `mode` is exclusive or shared.
  void acquire(Client& client, Mode mode) const;
  bool try_acquire(Client& client, Mode mode) const;
  // Takes the lock exclusive if it is free. Otherwise waits until it has been free, and returns
  // false without it: the holder may have done the caller's work meanwhile.
  bool acquire_or_wait(Client& client) const;
  void release(Client& client) const;
  // Asked by a shared holder. A strategy that cannot tell says yes.
  bool may_have_other_holders(Client& client) const;

  // For a loop that has already switched on the strategy.
  template <typename Strategy>
  [[gnu::always_inline]] void acquire_as(Client& client, Mode mode) const {
    client.stats_of(id).acquires.add(1);
    reinterpret_cast<Strategy*>(address)->acquire(client, id, mode);
    client.note_held(id.in(mode));
  }
  template <typename Strategy>
  bool try_acquire_as(Client& client, Mode mode) const {
    if (!reinterpret_cast<Strategy*>(address)->try_acquire(client, id, mode)) return false;
    client.stats_of(id).acquires.add(1);
    client.note_held(id.in(mode));
    return true;
  }
  template <typename Strategy>
  [[gnu::always_inline]] void release_as(Client& client) const {
    const Mode mode = client.note_released(id);
    reinterpret_cast<Strategy*>(address)->release(client, id, mode);
  }

  static Shape shape(const Settings& strategies);
  static Shape process_shape(const Settings& strategies);
};

using LwLocks = LockArray<LwLock>;
using LwLockField = LockField<LwLock>;

}  // namespace shmlab
