// No line is shared, unless `--padding 0` packs the shards together.
#pragma once

#include "shm/counters/counter.hpp"

namespace shmlab {

struct ShardedCounter {
  static void raise(const SharedCounter& counter, Client& /*client*/, uint32_t index) {
    cpu::Atomic<uint64_t>& shard = counter.shard(index);
    // Relaxed: a shard has one writer, and a sum need not be of one instant.
    shard.store(shard.load(cpu::relaxed) + 1, cpu::relaxed);
  }
};

}  // namespace shmlab
