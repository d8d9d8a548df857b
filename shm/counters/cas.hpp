// A transfer of the cache line is wasted whenever another client got in after the read.
#pragma once

#include "shm/counters/counter.hpp"

namespace shmlab {

struct CasCounter {
  static void raise(const SharedCounter& counter, Client& client, uint32_t /*index*/) {
    cpu::Atomic<uint64_t>& value = counter.words().value;
    uint64_t seen = value.load(cpu::relaxed);  // Relaxed: the CAS confirms it.
    while (!value.compare_exchange(seen, seen + 1)) client.count(counter.cas_retries);
  }
};

}  // namespace shmlab
