// Every transfer of the cache line makes progress.
#pragma once

#include "shm/counters/counter.hpp"

namespace shmlab {

struct AddCounter {
  static void raise(const SharedCounter& counter, Client& /*client*/, uint32_t /*index*/) {
    counter.words().value.fetch_add(1);
  }
};

}  // namespace shmlab
