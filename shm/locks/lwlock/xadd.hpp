// A shared attempt is one fetch-add, with no retry loop. If it finds a writer it backs out through
// a full release, because the writer may have seen its count and so left the waking to it.
// The price: such passing counts make exclusive attempts fail on a lock that nobody holds.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct XaddLwLock : AtomicProtocol<XaddLwLock> {
  bool attempt(Client& client, LockId id, Mode mode) {
    if (mode != Mode::shared) return AtomicProtocol::attempt(client, id, mode);
    if ((state.fetch_add(one_shared) & exclusive) == 0) return true;
    release(client, id, Mode::shared);
    return false;
  }
};

}  // namespace shmlab
