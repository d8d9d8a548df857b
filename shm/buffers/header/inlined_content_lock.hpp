// What inlined_lwlock.hpp is for an LWLock.
#pragma once

#include "shm/buffers/header/content_lock.hpp"
#include "shm/locks/inlined_lwlock.hpp"

namespace shmlab::inlined {

template <typename LwStrategy>
[[gnu::always_inline]] inline void acquire(ContentLock lock, Client& client, Mode mode) {
  lock.is_combined ? lock.lwlock().acquire_as<CombinedState>(client, mode)
                   : acquire<LwStrategy>(lock.lwlock(), client, mode);
}

template <typename LwStrategy>
[[gnu::always_inline]] inline void release(ContentLock lock, Client& client) {
  lock.is_combined ? lock.lwlock().release_as<CombinedState>(client)
                   : release<LwStrategy>(lock.lwlock(), client);
}

}  // namespace shmlab::inlined
