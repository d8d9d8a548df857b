// shm_mq up to PostgreSQL 10. Every look at a counter and every advance takes the spinlock: five
// cycles in the sender and two in the receiver for one small message, and a latch set in each.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

// Relaxed throughout: the spinlock orders them.
struct UnderSpinlock : AcquireRelease {
  static constexpr bool locked = true;

  static Seen see(const cpu::Atomic<uint64_t>& counter, const cpu::Atomic<bool>& detached) {
    return {counter.load(cpu::relaxed), detached.load(cpu::relaxed)};
  }
  static void advance(cpu::Atomic<uint64_t>& counter, uint64_t count) {
    counter.store(count, cpu::relaxed);
  }
};

struct SpinlockQueue : QueueDefaults {
  using Sender = FramedSender<EagerWriter<UnderSpinlock>>;
  using Receiver = FramedReceiver<EagerReader<UnderSpinlock>>;
};

}  // namespace shmlab
