// The same as an LWLock's acquire() and release(), for the few places where the call would cost as
// much as the lock. Every strategy's fast path is copied to the caller, so that none is favoured.
// Whatever includes this is rebuilt when any strategy changes, so keep it out of common headers.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/registry/lwlock.hpp"

namespace shmlab::inlined {

// In place of an LWLock strategy, for code that has not switched on it.
struct AnyLwLock {};

// Calls `operation` with the type to give to acquire() and release().
template <typename Operation>
[[gnu::always_inline]] inline void with_lwlock_strategy(const Client& client, Operation operation) {
  if constexpr (cpu::inlining_pays) {
    LwlockRegistry::visit(client.lwlock_strategy, operation);
  } else {
    operation(std::type_identity<AnyLwLock>{});
  }
}

template <typename Strategy = AnyLwLock>
[[gnu::always_inline]] inline void acquire(LwLock lock, Client& client, Mode mode) {
  if constexpr (!std::is_same_v<Strategy, AnyLwLock>) {
    lock.acquire_as<Strategy>(client, mode);
  } else if constexpr (cpu::inlining_pays) {
    LwlockRegistry::visit(
        client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) __attribute__((
                                    always_inline)) { lock.acquire_as<S>(client, mode); });
  } else {
    lock.acquire(client, mode);
  }
}

template <typename Strategy = AnyLwLock>
[[gnu::always_inline]] inline void release(LwLock lock, Client& client) {
  if constexpr (!std::is_same_v<Strategy, AnyLwLock>) {
    lock.release_as<Strategy>(client);
  } else if constexpr (cpu::inlining_pays) {
    LwlockRegistry::visit(
        client.lwlock_strategy, [&]<typename S>(std::type_identity<S>)
                                    __attribute__((always_inline)) { lock.release_as<S>(client); });
  } else {
    lock.release(client);
  }
}

}  // namespace shmlab::inlined
