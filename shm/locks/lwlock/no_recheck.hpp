// WRONG on purpose: it sleeps without attempting again after it has joined the wait list. If the
// holder released just before, and nobody else comes, it sleeps for ever on a free lock.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct NoRecheckLwLock : AtomicProtocol<NoRecheckLwLock> {
  static constexpr bool attempts_after_queueing = false;
};

}  // namespace shmlab
