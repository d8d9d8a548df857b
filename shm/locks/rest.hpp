#pragma once

#include "shm/locks/latch.hpp"

namespace shmlab {

// A background process's wait between rounds. Returns true if the latch was set, or the process is
// to end. Its work may have reset the latch after the order to end was given, hence the look at
// that first.
inline bool rest(Client& client, EventId event, Nanoseconds limit = cpu::forever) {
  const bool woken = !client.running() || wait_latch(client, event, limit);
  reset_latch(client);
  return woken;
}

}  // namespace shmlab
