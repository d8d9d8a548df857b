// PostgreSQL's way to wait for a spinlock: spin for a while, then sleep for ever longer times. The
// length of "a while" adapts: up fast when spinning worked, down slowly when it did not.
// Construct one after the first failure; it also charges the wait to the lock.
#pragma once

#include "shm/stats/wait.hpp"

namespace shmlab {

class Backoff {
 public:
  Backoff(Client& client, LockId lock_in_mode) : client_(client), wait_(client, lock_in_mode) {}
  ~Backoff();

  static void note_no_sleep(Client& client) {
    constexpr uint32_t spins_max = 1000;
    constexpr uint32_t spins_gain = 100;
    client.spins_per_delay = std::min(client.spins_per_delay + spins_gain, spins_max);
  }

  // After one more failed attempt.
  void pause() {
    cpu::pause();
    spent(1);
  }

  // Polls until `done(value)`, and returns that value. It orders nothing.
  template <typename T, typename Done>
  T until(const cpu::Atomic<T>& word, Done done, cpu::Site site = cpu::Site::current()) {
    while (true) {
      const cpu::Spun<T> spun = word.spin_until(done, client_.spins_per_delay - spins_, site);
      if (done(spun.value)) {
        wait_.count_spins(spun.spins);
        spins_ = std::min(spins_ + spun.spins, client_.spins_per_delay - 1);
        return spun.value;
      }
      spent(spun.spins);
    }
  }

 private:
  void spent(uint32_t spins) {
    wait_.count_spins(spins);
    spins_ += spins;
    if (spins_ >= client_.spins_per_delay) sleep();
  }
  void sleep();

  Client& client_;
  Wait wait_;
  uint32_t spins_ = 0;
  uint32_t delays_ = 0;
  Nanoseconds delay_ = 0;
};

// For locks that never sleep: polls until `done(value)`, and returns that value. It orders nothing.
template <typename T, typename Done>
T spin_for(const Wait& wait, const cpu::Atomic<T>& word, Done done,
           cpu::Site site = cpu::Site::current()) {
  constexpr uint32_t spins_per_report = 1 << 20;  // Lets an observer see a long spin as it goes.
  while (true) {
    const cpu::Spun<T> spun = word.spin_until(done, spins_per_report, site);
    wait.count_spins(spun.spins);
    if (done(spun.value)) return spun.value;
  }
}

template <typename T>
[[gnu::noinline]] void await_clear_bit(Client& client, LockId lock_in_mode,
                                       const cpu::Atomic<T>& state, T bit, cpu::Site site) {
  Backoff backoff(client, lock_in_mode);
  backoff.until(
      state, [bit](T value) { return (value & bit) == 0; }, site);
}

// Sets a wait list's lock bit, and waits by reading. Returns the old state.
template <typename T>
[[gnu::always_inline]] inline T lock_bit(Client& client, LockId lock_in_mode, cpu::Atomic<T>& state,
                                         T bit, cpu::Site site = cpu::Site::current()) {
  while (true) {
    const T before = state.fetch_or(bit, cpu::seq_cst, site);
    if ((before & bit) == 0) [[likely]] {
      return before;
    }
    cpu::start_over(site);
    await_clear_bit(client, lock_in_mode, state, bit, site);
  }
}

template <typename T>
[[gnu::noinline]] T hammer_bit_slowly(Client& client, LockId lock_in_mode, cpu::Atomic<T>& state,
                                      T bit, cpu::Site site) {
  for (Backoff backoff(client, lock_in_mode);;) {
    cpu::start_over(site);
    backoff.pause();
    const T before = state.fetch_or(bit, cpu::seq_cst, site);
    if ((before & bit) == 0) return before;
  }
}

// Sets a buffer header's lock bit. PostgreSQL repeats the fetch-or on every spin, and ends a
// back-off even when it has not had to wait. Returns the old state.
template <typename T>
[[gnu::always_inline]] inline T hammer_bit(Client& client, LockId lock_in_mode,
                                           cpu::Atomic<T>& state, T bit,
                                           cpu::Site site = cpu::Site::current()) {
  const T before = state.fetch_or(bit, cpu::seq_cst, site);
  if ((before & bit) != 0) [[unlikely]] {
    return hammer_bit_slowly(client, lock_in_mode, state, bit, site);
  }
  Backoff::note_no_sleep(client);
  return before;
}

}  // namespace shmlab
