// An event count: lets processes sleep until some condition on other words holds. The condition
// must be read, and made true before ringing, with seq_cst accesses. A bell may serve several
// conditions at once, since every sleeper tests its own again.
#pragma once

#include "shm/stats/wait.hpp"

namespace shmlab {

// Polls until `done(value)`, for about `time` at most. It orders nothing.
template <typename T, typename Done>
bool spin_briefly(const Wait& wait, const cpu::Atomic<T>& word, Done done, Nanoseconds time,
                  cpu::Site site = cpu::Site::current()) {
  // A pause takes from 1 to 50 ns, by CPU, so the clock decides; but it is slow to read.
  constexpr uint32_t spins_per_reading = 32;
  Nanoseconds deadline = cpu::forever;
  for (uint32_t round = 1; round <= 10; ++round) {
    const cpu::Spun<T> spun = word.spin_until(done, spins_per_reading << (round - 1), site);
    wait.count_spins(spun.spins);
    if (done(spun.value)) return true;
    const Nanoseconds now = cpu::now();
    deadline = std::min(deadline, now + time);
    if (now >= deadline) break;
  }
  return false;
}

class Doorbell {
 public:
  SHMLAB_FIELDS(rings_)

  template <typename Condition>
  void sleep_until(const Wait& wait, Condition holds) {
    while (!holds()) {
      const uint32_t seen = rings_.fetch_or(has_sleepers) | has_sleepers;
      if (holds()) return;
      wait.count_sleep();
      rings_.wait(seen);
    }
  }

  // First watches the bell, not the condition, for about `spin_time`. It needs ring().
  template <typename Condition>
  void watch_until(const Wait& wait, Condition holds, Nanoseconds spin_time) {
    for (uint32_t seen = rings_.load(); !holds(); seen = rings_.load()) {
      const auto rung = [seen](uint32_t rings) { return rings != seen; };
      if (!spin_briefly(wait, rings_, rung, spin_time)) return sleep_until(wait, holds);
    }
  }

  void ring() {
    if ((rings_.fetch_add(one_ring) & has_sleepers) == 0) return;
    rings_.fetch_and(~has_sleepers);
    rings_.wake(cpu::everyone);
  }

  // Only a read when nobody sleeps.
  void ring_for_sleepers() {
    if ((rings_.load() & has_sleepers) != 0) ring();
  }

 private:
  static constexpr uint32_t has_sleepers = 1;
  static constexpr uint32_t one_ring = 2;

  cpu::Atomic<uint32_t> rings_;
};

}  // namespace shmlab
