// The variable by which an LWLock's exclusive holder tells waiters how far it has got.
#pragma once

#include "shm/cpu/cpu.hpp"

namespace shmlab {

struct LockVariable {
  cpu::Atomic<uint64_t>& value;
  bool under_list_lock;  // Up to PostgreSQL 16, every access takes the wait list's lock.
};

}  // namespace shmlab
