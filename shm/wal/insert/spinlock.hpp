// WAL insertion from PostgreSQL 9.4. Only the reservation is serial. It needs a lock because it
// changes two words: a record holds the start of the one before.
#pragma once

#include "shm/wal/insert/single.hpp"

namespace shmlab {

struct SpinLockWalInsert : SingleWalInsert {
  static constexpr bool copies_in_parallel = true;

  static WalRecord reserve(const Reservations& log, Client& client, uint32_t bytes) {
    log.lock.acquire(client);
    const WalRecord record = SingleWalInsert::reserve(log, client, bytes);
    log.lock.release(client);
    return record;
  }

  static WalPosition reserved(const Reservations& log, Client& client) {
    log.lock.acquire(client);
    const WalPosition end = SingleWalInsert::reserved(log, client);
    log.lock.release(client);
    return end;
  }
};

}  // namespace shmlab
