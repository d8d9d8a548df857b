// A client that is descheduled between the two spinlock calls stops all the others.
#pragma once

#include "shm/counters/counter.hpp"

namespace shmlab {

struct LockedCounter {
  static void raise(const SharedCounter& counter, Client& client, uint32_t /*index*/) {
    cpu::Plain<uint64_t>& value = counter.words().guarded_value;
    counter.lock().acquire(client);
    value.set(value.get() + 1);
    counter.lock().release(client);
  }
};

}  // namespace shmlab
