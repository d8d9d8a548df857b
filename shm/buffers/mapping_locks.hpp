// Apart from mapping.hpp, so that few files are rebuilt when an LWLock strategy changes.
#pragma once

#include "shm/buffers/lock_order.hpp"
#include "shm/buffers/mapping.hpp"
#include "shm/locks/inlined_lwlock.hpp"

namespace shmlab {

inline void BufferMapping::lock(Client& client, uint32_t partition, Mode mode) const {
  with_table([&]<typename Table>(const Table& table) {
    if constexpr (Table::has_locks) {
      const LwLock lock = table.lock_of(partition);
      if (mode == Mode::exclusive) {
        ensure_no_spinlock_held(client);
        ensure_rising_order(client, lock.id);
      }
      inlined::acquire(lock, client, mode);
    }
  });
}

inline void BufferMapping::unlock(Client& client, uint32_t partition) const {
  with_table([&]<typename Table>(const Table& table) {
    if constexpr (Table::has_locks) inlined::release(table.lock_of(partition), client);
  });
}

}  // namespace shmlab
