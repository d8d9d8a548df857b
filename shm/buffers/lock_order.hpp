// Rule 3 of README.md, checked against the process's own list of held locks.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

inline LockId newest_held(const Client& client) {
  const uint32_t count = client.stats().held_count.get();
  return count == 0 ? LockId() : LockId::from_bits(client.stats().held[count - 1].get());
}

inline void ensure_no_spinlock_held(const Client& client) {
  ensure(newest_held(client).mode() != Mode::spin, "took a lock while holding a spinlock");
}

inline void ensure_rising_order(const Client& client, LockId wanted) {
  const LockId newest = newest_held(client);
  ensure(newest.mode() == Mode::none || newest.event() != wanted.event() ||
             newest.index() < wanted.index(),
         "took mapping partitions out of order");
}

}  // namespace shmlab
