#include "shm/hints/bounce_pool.hpp"

namespace shmlab {

BouncePool::BouncePool(Layout& layout, uint32_t count, ProcNumber proc_count)
    : stack_(layout.array<cpu::Plain<uint32_t>>("BounceStack", count)),
      buffers_(layout.array<HeapPage>("BounceBuffer", count)),
      wait_(layout.catalog().wait_event("BounceBuffer")),
      bytes_in_use_(layout.catalog().maximum({"bounce_bytes", Better::less, Unit::bytes})) {
  Shape state;
  state.append("in_use", Shape::of<cpu::Plain<uint32_t>>());
  lock_ = SpinLockField(layout, state, "lock", "BouncePool");
  freed_ = ConditionVariableField(layout, state, "freed", count == 0 ? 0 : proc_count);
  state_ = layout.records("BouncePool", state, 1);
}

void BouncePool::initialise() const {
  for (uint32_t index = 0; index < stack_.size(); ++index) stack_[index].init(index);
}

HeapPage* BouncePool::try_take(Client& client) const {
  const SpinLock lock = lock_.of(state_);
  lock.acquire(client);
  const uint32_t taken = in_use().get();
  HeapPage* buffer = taken < stack_.size() ? &buffers_[stack_[taken].get()] : nullptr;
  if (buffer != nullptr) in_use().set(taken + 1);
  lock.release(client);
  client.raise(bytes_in_use_, std::min<uint64_t>(taken + 1, stack_.size()) * HeapPage::bytes);
  return buffer;
}

HeapPage* BouncePool::take(Client& client) const {
  HeapPage* buffer = try_take(client);
  if (buffer != nullptr) return buffer;
  freed_.of(state_).wait_until(client, wait_, [&] {
    buffer = try_take(client);
    return buffer != nullptr;
  });
  return buffer;
}

void BouncePool::give_back(Client& client, const HeapPage* buffer) const {
  const SpinLock lock = lock_.of(state_);
  lock.acquire(client);
  const uint32_t taken = in_use().get() - 1;
  stack_[taken].set(static_cast<uint32_t>(buffer - buffers_.begin()));
  in_use().set(taken);
  lock.release(client);
  freed_.of(state_).broadcast(client);
}

}  // namespace shmlab
