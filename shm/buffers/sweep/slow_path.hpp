// Robert Haas's suggestion of 2014: one flag stands for "the freelist may hold something, or a
// bgwriter wants waking", and both jobs move to a routine that takes the spinlock. A stale flag
// only costs a visit there, or puts the jobs off, so every access to it is relaxed.
#pragma once

#include "shm/buffers/sweep/atomic.hpp"

namespace shmlab {

struct SlowPathSweep : AtomicSweep {
  static Victim allocate(const BufferClock& clock, const Freelist& freelist, Seeker& seeker) {
    clock.count_allocation(seeker);
    if (clock.control().slow_path.load(cpu::relaxed)) {
      if (const Victim victim = do_rare_work(clock, freelist, seeker.client)) return victim;
    }
    return sweep(clock, seeker);
  }

  static void note_rare_work(const BufferClock& clock) {
    clock.control().slow_path.store(true, cpu::relaxed);
  }

 private:
  [[gnu::noinline]] static Victim do_rare_work(const BufferClock& clock, const Freelist& freelist,
                                               Client& client) {
    while (true) {
      clock.lock(client);
      const ProcNumber sleeper = clock.take_sleeping_bgwriter();
      const BufferId buffer = freelist.under_strategy_lock() ? freelist.pop_locked() : no_buffer;
      if (freelist.looks_empty()) clock.control().slow_path.store(false, cpu::relaxed);
      clock.unlock(client);
      BufferClock::wake(client, sleeper);
      if (buffer == no_buffer) return freelist.take(client);
      if (const Victim victim = freelist.claim_popped(client, buffer)) return victim;
    }
  }
};

}  // namespace shmlab
