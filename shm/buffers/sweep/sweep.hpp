// What sweep strategies have in common. Each derives from one of these, and hides what differs.
#pragma once

#include "shm/buffers/freelist.hpp"

namespace shmlab {

enum class HandKind : uint8_t { wraps_each_pass, overflows, wide };

struct Sweep {
  static constexpr bool has_lwlock = false;
  static constexpr bool has_ranges = false;
  static constexpr HandKind hand_kind = HandKind::wraps_each_pass;

  // Called after a push on the freelist, and after a bgwriter has asked to be woken.
  static void note_rare_work(const BufferClock& /*clock*/) {}
};

// For sweeps that do everything under the strategy lock.
struct LockedSweep : Sweep {
  // Counts the allocation and wakes a sleeping bgwriter. Returns with the lock held.
  static void enter(const BufferClock& clock, Seeker& seeker) {
    clock.lock(seeker.client);
    clock.count_allocation_locked(seeker);
    const ProcNumber sleeper = clock.take_sleeping_bgwriter();
    if (sleeper == no_proc) return;
    clock.unlock(seeker.client);  // Setting a latch may enter the kernel.
    set_latch(seeker.client, sleeper);
    clock.lock(seeker.client);
  }
};

// The order of PostgreSQL 9.5 to 18, in which no step takes a lock unless it has work to do.
template <typename Variant>
struct LocklessSweep : Sweep {
  static Victim allocate(const BufferClock& clock, const Freelist& freelist, Seeker& seeker) {
    BufferClock::wake(seeker.client, clock.take_sleeping_bgwriter());
    clock.count_allocation(seeker);
    if (const Victim victim = freelist.take(seeker.client)) return victim;
    return Variant::sweep(clock, seeker);
  }
};

}  // namespace shmlab
