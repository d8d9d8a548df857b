#include "shm/buffers/clock.hpp"

namespace shmlab {

BufferClock::BufferClock(Layout& layout, const Descriptors& buffers, const Needs& needs)
    : descriptors(buffers),
      batch_size(layout.strategies()[setting::sweep_batch]),
      cas_retries(layout.catalog().cas_retries()),
      highest_node(layout.one<cpu::Atomic<uint32_t>>("SweepHighestNode")),
      range_count_(needs.range_count),
      list_index_(needs.list_apart || range_count_ > 1 ? range_count_ : 0),
      ticks_(layout.catalog().counter({"ticks", Better::less})) {
  Shape record = Shape::of<StrategyControl>();
  record.bytes = offsetof(StrategyControl, slow_path) + 1;  // The lock goes in the same line.
  spinlock_ = SpinLockField(layout, record, "lock", "BufferStrategy");
  records_ = layout.records("StrategyControl", record.pad_to(cpu::apart_bytes), list_index_ + 1);
  if (needs.lwlock) lwlock_ = LwLocks(layout, "BufFreelist");
}

ClockRange BufferClock::range(uint32_t index) const {
  const auto start = [this](uint64_t of) {
    return static_cast<BufferId>(of * descriptors.size() / range_count_);
  };
  return {start(index), start(index + 1) - start(index)};
}

void BufferClock::lock(Client& client, uint32_t index) const {
  ensure_no_spinlock_held(client);
  if (uses_lwlock(index)) {
    lwlock_[index].acquire(client, Mode::exclusive);
  } else {
    spinlock_.of(records_, index).acquire(client);
  }
}

bool BufferClock::try_lock(Client& client, uint32_t index) const {
  return uses_lwlock(index) ? lwlock_[index].try_acquire(client, Mode::exclusive)
                            : spinlock_.of(records_, index).try_acquire(client);
}

void BufferClock::unlock(Client& client, uint32_t index) const {
  if (uses_lwlock(index)) {
    lwlock_[index].release(client);
  } else {
    spinlock_.of(records_, index).release(client);
  }
}

}  // namespace shmlab
