// The end of the log, as the `wal-insert` strategies keep it.
#pragma once

#include "shm/locks/spinlock.hpp"
#include "shm/wal/record.hpp"

namespace shmlab {

struct InsertPosition {
  cpu::Plain<WalPosition> current;
  cpu::Plain<WalPosition> previous;
  cpu::Atomic<uint64_t> ticketed;  // `lock-free` has this in place of both.
  SHMLAB_FIELDS(current, previous, ticketed)
};

struct alignas(cpu::line_bytes) BackLink {
  cpu::Atomic<uint64_t> word;
  SHMLAB_FIELDS(word)
};

struct Reservations {
  InsertPosition* position;
  SpinLock lock;  // On the same line.
  Array<BackLink> links;
};

}  // namespace shmlab
