// One word with three values, so that a single exchange both sets the latch and learns whether the
// owner sleeps. It saves the second fence, but every set takes the line exclusively.
#pragma once

#include "shm/locks/latch/signal.hpp"

namespace shmlab {

struct FutexLatch {
  static constexpr uint32_t clear = 0;
  static constexpr uint32_t raised = 1;
  static constexpr uint32_t sleeping = 2;

  static LatchSet set(LatchState& latch) {
    const uint32_t before = latch.is_set.exchange(raised);
    if (before == sleeping) return SignalLatch::signal(latch);
    return before == raised ? LatchSet::already_set : LatchSet::set;
  }

  // An exchange, not a store: reading a setter's write is what makes its work visible.
  static void reset(LatchState& latch) { latch.is_set.exchange(clear); }

  // Relaxed: the owner resets before it looks at the work.
  static bool is_set(const LatchState& latch) { return latch.is_set.load(cpu::relaxed) == raised; }

  static cpu::WaitResult sleep(LatchState& latch, Nanoseconds timeout) {
    uint32_t found = clear;
    latch.is_set.compare_exchange(found, sleeping);
    return found == raised ? cpu::WaitResult::woken : latch.is_set.wait(sleeping, timeout);
  }
};

}  // namespace shmlab
