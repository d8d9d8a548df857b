// A cohort lock, after Dice, Marathe and Shavit. Each socket has a lock of its own, whose holder
// competes for the global one. A releaser passes both to a neighbour if one is waiting, so the lock
// and the data that it guards cross between sockets once in many operations.
#pragma once

#include <algorithm>

#include "shm/locks/turnstile.hpp"

namespace shmlab {

struct CohortSpinLock {
  static constexpr uint32_t cohort_count = 4;  // Further sockets share.
  static constexpr uint32_t passes_max = 64;   // Bounds how long the other sockets wait.
  // Longer than a full round on a large machine: once waiters sleep, each hand-over costs a
  // wake-up.
  static constexpr Nanoseconds spin_time = 200 * microsecond;

  using PerProcess = Doorbell;

  // Padded rather than aligned, so that the lock can follow an LWLock's fields.
  struct Cohort {
    std::array<std::byte, cpu::apart_bytes - 16> padding;
    Turnstile local;
    cpu::Plain<uint64_t> passes;  // Guarded by `local`. Not 0 while the cohort has the global lock.
  };

  Turnstile global;
  cpu::Plain<uint32_t> owner;  // The holder's cohort; the holder may have moved since.
  std::array<Cohort, cohort_count> cohorts;
  SHMLAB_FIELDS(global, owner, cohorts)

  void acquire(Client& client, LockId id) {
    const uint32_t own = cpu::current_node() % cohort_count;
    cohorts[own].local.enter(client, id, bells(client, id, own), spin_time);
    if (cohorts[own].passes.get() != 0) return;
    global.enter(client, id, bells(client, id, cohort_count), spin_time);
    owner.set(own);
  }

  bool try_acquire(Client& client, LockId id) {
    const uint32_t own = cpu::current_node() % cohort_count;
    if (!cohorts[own].local.try_enter()) return false;
    if (!global.try_enter()) {
      cohorts[own].local.leave(bells(client, id, own));
      return false;
    }
    owner.set(own);
    return true;
  }

  void release(Client& client, LockId id) {
    const uint32_t own = owner.get();
    Cohort& cohort = cohorts[own];
    const uint64_t passes = cohort.passes.get();
    const bool passing = passes < passes_max && cohort.local.has_waiters();
    cohort.passes.set(passing ? passes + 1 : 0);
    if (!passing) global.leave(bells(client, id, cohort_count));
    cohort.local.leave(bells(client, id, own));
  }

  bool at_rest() const {
    return global.at_rest() && std::ranges::all_of(cohorts, [](const Cohort& cohort) {
             return cohort.local.at_rest() && cohort.passes.peek() == 0;
           });
  }

 private:
  static Turnstile::Bells bells(const Client& client, LockId id, uint32_t turnstile) {
    return {client.procs().spinlock_areas, id.index() * (cohort_count + 1) + turnstile};
  }
};

}  // namespace shmlab
