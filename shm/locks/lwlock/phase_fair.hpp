// Brandenburg and Anderson's phase-fair ticket lock, with sleeping. Readers and writers take turns:
// a writer waits only for the readers that came before it, and a reader for at most one writer.
// So neither starves. The price: a waiter that has lost its CPU holds up everybody behind it.
#pragma once

#include "shm/locks/turnstile.hpp"

namespace shmlab {

struct PhaseFairLwLock {
  static constexpr uint32_t phase =
      1;  // Flips with each writer, so that readers can tell them apart.
  static constexpr uint32_t writer = 2;
  static constexpr uint32_t writer_bits = phase | writer;
  static constexpr uint32_t one_reader = 4;
  static constexpr Nanoseconds spin_time = 10 * microsecond;  // About what a sleep would cost.

  using PerProcess = Doorbell;

  cpu::Atomic<uint32_t> entered;  // Readers so far, and the writer's bits.
  cpu::Atomic<uint32_t> left;
  Turnstile writers;
  Doorbell writer_gone;
  Doorbell reader_gone;
  SHMLAB_FIELDS(entered, left, writers, writer_gone, reader_gone)
  SHMLAB_BITS(entered, {"readers", ~writer_bits}, {"writer", writer}, {"phase", phase})

  void acquire(Client& client, LockId id, Mode mode) {
    if (mode == Mode::shared) {
      const uint32_t found = entered.fetch_add(one_reader) & writer_bits;
      if ((found & writer) == 0) return;
      return await(client, id.in(mode), entered, writer_gone,
                   [found](uint32_t now) { return (now & writer_bits) != found; });
    }
    writers.enter(client, id.in(mode), bells(client, id), spin_time);
    // Relaxed: only the turnstile's holder changes these bits.
    const uint32_t bits = entered.load(cpu::relaxed) & writer_bits;
    const uint32_t ahead = entered.fetch_add(announced(bits) - bits) & ~writer_bits;
    if (left.load() == ahead) return;
    await(client, id.in(mode), left, reader_gone, [ahead](uint32_t now) { return now == ahead; });
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    if (mode == Mode::shared) {
      for (uint32_t seen = entered.load(); (seen & writer) == 0;) {
        if (entered.compare_exchange(seen, seen + one_reader)) return true;
      }
      return false;
    }
    if (!writers.try_enter()) return false;
    uint32_t idle = (entered.load() & writer_bits) | left.load();
    if (entered.compare_exchange(idle, announced(idle))) return true;
    writers.leave(bells(client, id));
    return false;
  }

  void release(Client& client, LockId id, Mode mode) {
    if (mode == Mode::shared) {
      left.fetch_add(one_reader);
      return reader_gone.ring_for_sleepers();
    }
    entered.fetch_and(~writer);
    writer_gone.ring_for_sleepers();
    writers.leave(bells(client, id));
  }

  bool at_rest() const { return (entered.peek() & ~phase) == left.peek() && writers.at_rest(); }

 private:
  static uint32_t announced(uint32_t state) { return (state ^ phase) | writer; }

  static Turnstile::Bells bells(const Client& client, LockId id) {
    return {client.procs().lwlock_areas, id.index()};
  }

  template <typename Done>
  [[gnu::noinline]] static void await(Client& client, LockId lock_in_mode,
                                      const cpu::Atomic<uint32_t>& word, Doorbell& bell,
                                      Done done) {
    const Wait wait(client, lock_in_mode);
    spin_briefly(wait, word, done, spin_time);
    bell.sleep_until(wait, [&] { return done(word.load()); });
  }
};

}  // namespace shmlab
