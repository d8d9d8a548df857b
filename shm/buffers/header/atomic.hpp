// The buffer header from PostgreSQL 9.6: one atomic word, with a lock bit for changes that take
// several steps. Unlocking is a plain store of the whole word. That loses nothing only because
// every other change is a CAS that first waits for the bit to clear.
#pragma once

#include "shm/buffers/header/header.hpp"
#include "shm/locks/backoff.hpp"

namespace shmlab {

struct AtomicHeader : PinsInState<AtomicHeader> {
  static constexpr bool has_spinlock = false;
  static constexpr bool embeds_content_lock = true;

  [[gnu::always_inline]] static BufferState lock(const BufferHeader& header) {
    const LockId id = header.lock.id_in_mode();
    header.client.stats_of(id).acquires.add(1);
    const BufferState state = lock_bit(header.client, id, header.state, buffer_state::locked);
    header.client.note_held(id);
    return state;
  }

  [[gnu::always_inline]] static void unlock(const BufferHeader& header, BufferState state) {
    header.state.store(state, cpu::release);  // Publishes the header to the next lock or CAS.
    header.client.note_released(header.lock.id);
  }

  template <typename Change>
  [[gnu::always_inline]] static BufferState update(const BufferHeader& header, Change change) {
    BufferState seen = header.state.load(cpu::acquire);  // Acquire: a refusal may rest on it alone.
    while (true) {
      if ((seen & buffer_state::locked) != 0) [[unlikely]] {
        seen = wait_until_unlocked(header.client, header.state, header.lock.id_in_mode());
      }
      const std::optional<BufferState> wanted = change(seen);
      if (!wanted || header.state.compare_exchange(seen, *wanted)) return seen;
      header.client.count(header.cas_retries);
    }
  }

 private:
  [[gnu::noinline]] static BufferState wait_until_unlocked(Client& client,
                                                           const cpu::Atomic<BufferState>& state,
                                                           LockId id) {
    client.stats_of(id).acquires.add(1);  // Waiting out a holder counts as a contended acquisition.
    const BufferState seen = Backoff(client, id).until(state, [](BufferState value) {
      return (value & buffer_state::locked) == 0;
    });
    cpu::fence(cpu::acquire);  // Pairs with unlock(), in case no CAS follows.
    return seen;
  }
};

}  // namespace shmlab
