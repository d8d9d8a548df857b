// A bounded pool of page-sized buffers that all flushers of a run share.
#pragma once

#include <optional>

#include "shm/hints/page.hpp"
#include "shm/locks/condition_variable.hpp"

namespace shmlab {

class BouncePool {
 public:
  BouncePool(Layout& layout, uint32_t count, ProcNumber proc_count);

  void initialise() const;
  bool at_rest() const { return state_.get<cpu::Plain<uint32_t>>(0).peek() == 0; }

  HeapPage* try_take(Client& client) const;  // Null if all are in use.
  // Waits for one, so the caller must hold none.
  HeapPage* take(Client& client) const;
  void give_back(Client& client, const HeapPage* buffer) const;

 private:
  // These two are guarded by the spinlock. The free buffers are in stack_, from in_use() on.
  cpu::Plain<uint32_t>& in_use() const { return state_.get<cpu::Plain<uint32_t>>(0); }
  Array<cpu::Plain<uint32_t>> stack_;

  Array<HeapPage> buffers_;
  Records state_;
  SpinLockField lock_;
  ConditionVariableField freed_;
  EventId wait_;
  MaximumId bytes_in_use_;
};

}  // namespace shmlab
