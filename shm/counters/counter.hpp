// The memory of the `counter` workload. Each strategy raises the total in its own way.
#pragma once

#include "shm/locks/spinlock.hpp"

namespace shmlab {

class SharedCounter {
 public:
  struct Words {
    cpu::Atomic<uint64_t> value;
    cpu::Plain<uint64_t> guarded_value;  // Guarded by the lock, which shares its line.
    SHMLAB_FIELDS(value, guarded_value)
  };

  SharedCounter(Layout& layout, uint32_t client_count)
      : cas_retries(layout.catalog().cas_retries()) {
    Shape record = Shape::of<Words>();
    lock_ = SpinLockField(layout, record, "lock", "counter");
    central_ = layout.records("Counter", record, 1);
    const uint32_t padding = layout.strategies()[setting::padding];
    shards_ = layout.records("CounterShard", Shape::of<Shard>().pad_to(padding), client_count);
  }

  Words& words() const { return central_.get<Words>(0); }
  SpinLock lock() const { return lock_.of(central_); }
  cpu::Atomic<uint64_t>& shard(uint32_t index) const { return shards_.get<Shard>(index); }

  uint64_t total_at_rest() const {
    uint64_t total = words().value.peek() + words().guarded_value.peek();
    for (uint32_t index = 0; index < shards_.size(); ++index) total += shard(index).peek();
    return total;
  }

  CounterId cas_retries;

 private:
  using Shard = cpu::Atomic<uint64_t>;

  SpinLockField lock_;
  Records central_;
  Records shards_;
};

}  // namespace shmlab
