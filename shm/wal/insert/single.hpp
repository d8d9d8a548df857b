// WAL insertion up to PostgreSQL 9.3. The one insertion lock guards the position too.
#pragma once

#include "shm/wal/reservations.hpp"

namespace shmlab {

struct SingleWalInsert {
  static constexpr bool copies_in_parallel = false;
  static uint32_t link_count(uint32_t /*lock_count*/) { return 0; }

  static void initialise(const Reservations& log, WalPosition start) {
    log.position->current.init(start);
  }

  static WalRecord reserve(const Reservations& log, Client& /*client*/, uint32_t bytes) {
    const WalPosition start = log.position->current.get();
    const WalRecord record = {start, start + bytes, log.position->previous.get()};
    log.position->current.set(record.end);
    log.position->previous.set(start);
    return record;
  }

  static WalPosition reserved(const Reservations& log, Client& /*client*/) {
    return log.position->current.get();
  }
  static WalPosition reserved_at_rest(const Reservations& log) {
    return log.position->current.peek();
  }
};

}  // namespace shmlab
