// The latch from PostgreSQL 14: the owner says when it may be asleep, and only then is it
// signalled. Each side writes its own word and reads the other's, so each needs a full fence in
// between.
#pragma once

#include "shm/locks/latch/signal.hpp"

namespace shmlab {

struct MaybeSleepingLatch : SignalLatch {
  static LatchSet set(LatchState& latch) {
    cpu::fence();  // The work must be visible before we conclude that the owner will look.
    if (!raise_flag(latch)) return LatchSet::already_set;
    cpu::fence();  // Pairs with the one in sleep().
    // Relaxed: the fence above orders it.
    return latch.maybe_sleeping.load(cpu::relaxed) != 0 ? signal(latch) : LatchSet::set;
  }

  // The signal stays blocked and is read from a descriptor, so no handler runs.
  static void reset(LatchState& latch) { lower_flag(latch); }

  static cpu::WaitResult sleep(LatchState& latch, Nanoseconds timeout) {
    latch.maybe_sleeping.store(1, cpu::relaxed);  // Relaxed: the fence below orders it.
    cpu::fence();
    const auto result = is_set(latch) ? cpu::WaitResult::woken : latch.is_set.wait(0, timeout);
    latch.maybe_sleeping.store(0, cpu::relaxed);  // Relaxed: a stale 1 only costs a signal.
    return result;
  }
};

}  // namespace shmlab
