// The 2017 experiment that tells contention from the cost of locked instructions: one full barrier
// wherever the spinlock queue has a lock cycle.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

struct FullBarriers : AcquireRelease {
  static Seen see(const cpu::Atomic<uint64_t>& counter, const cpu::Atomic<bool>& detached) {
    const Seen seen = AcquireRelease::see(counter, detached);
    cpu::fence();
    return seen;
  }
  static void advance(cpu::Atomic<uint64_t>& counter, uint64_t count) {
    cpu::fence();
    counter.store(count, cpu::relaxed);  // Relaxed: the fence above orders it.
  }
  static void before_notify() { cpu::fence(); }
};

struct FullBarrierQueue : QueueDefaults {
  using Sender = FramedSender<EagerWriter<FullBarriers>>;
  using Receiver = FramedReceiver<EagerReader<FullBarriers>>;
};

}  // namespace shmlab
