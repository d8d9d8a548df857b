// Andres Freund's suggestion of 2014: if the freelist's lock is busy, sweep instead of waiting.
#pragma once

#include "shm/buffers/freelist/spinlock.hpp"

namespace shmlab {

struct TryLockFreelist : SpinLockFreelist {
  static constexpr bool waits_for_lock = false;

  static BufferId pop(const BufferClock& clock, Client& client) {
    if (first(clock) == no_buffer || !clock.try_lock(client, clock.list_index())) return no_buffer;
    return pop_and_unlock(clock, client);
  }
};

}  // namespace shmlab
