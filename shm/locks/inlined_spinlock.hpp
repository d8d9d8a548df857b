// The same as a spinlock's acquire() and release(), without the call: see inlined_lwlock.hpp.
#pragma once

#include "shm/locks/spinlock.hpp"
#include "shm/registry/spinlock.hpp"

namespace shmlab::inlined {

[[gnu::always_inline]] inline void acquire(SpinLock lock, Client& client) {
  SpinlockRegistry::visit(
      client.spinlock_strategy, [&]<typename S>(std::type_identity<S>)
                                    __attribute__((always_inline)) { lock.acquire_as<S>(client); });
}

[[gnu::always_inline]] inline void release(SpinLock lock, Client& client) {
  SpinlockRegistry::visit(
      client.spinlock_strategy, [&]<typename S>(std::type_identity<S>)
                                    __attribute__((always_inline)) { lock.release_as<S>(client); });
}

}  // namespace shmlab::inlined
