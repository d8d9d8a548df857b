// The latch up to PostgreSQL 13: every fresh set enters the kernel. A futex on the flag stands in
// for the signal and the self-pipe; its value check makes the wake-up sticky, as the pipe does.
#pragma once

#include "shm/locks/latch.hpp"

namespace shmlab {

struct SignalLatch {
  static LatchSet set(LatchState& latch) {
    cpu::fence();  // The work must be visible before we conclude that the owner will look.
    return raise_flag(latch) ? signal(latch) : LatchSet::already_set;
  }

  // Each fresh set ran a signal handler in the owner, asleep or not, who pays for that here.
  static void reset(LatchState& latch) {
    constexpr Nanoseconds handler_ns = 1200;  // An estimate: its frame, its checks and its return.
    if (latch.is_set.peek() != 0) cpu::compute(handler_ns);
    lower_flag(latch);
  }

  static void lower_flag(LatchState& latch) {
    latch.is_set.store(0, cpu::relaxed);  // Relaxed: the fence below orders it.
    cpu::fence();  // Pairs with the one in set(): we see the work, or the setter sees the reset.
  }

  // Relaxed: the owner resets, with its fence, before it looks at the work.
  static bool is_set(const LatchState& latch) { return latch.is_set.load(cpu::relaxed) != 0; }

  static cpu::WaitResult sleep(LatchState& latch, Nanoseconds timeout) {
    return latch.is_set.wait(0, timeout);
  }

  static bool raise_flag(LatchState& latch) {
    if (is_set(latch)) return false;
    latch.is_set.store(1, cpu::relaxed);  // Relaxed: ordered by the caller's fences.
    return true;
  }

  static LatchSet signal(LatchState& latch) {
    return latch.is_set.wake() > 0 ? LatchSet::woke_owner : LatchSet::signalled;
  }
};

}  // namespace shmlab
