// The buffer header from PostgreSQL 9.6: one atomic word, with a lock bit for changes that take
// several steps. Unlocking is a plain store of the whole word. That loses nothing only because
// every other change is a CAS that first waits for the bit to clear.
#pragma once

#include "shm/buffers/header/header.hpp"
#include "shm/locks/backoff.hpp"

namespace shmlab {

// For a strategy whose word_of() is at least as wide as a BufferState.
template <typename Strategy>
struct WithLockBit : PinsInState<Strategy> {
  static constexpr bool has_spinlock = false;
  static constexpr bool embeds_content_lock = true;

  [[gnu::always_inline]] static BufferState lock(const BufferHeader& header) {
    const LockId id = header.lock.id_in_mode();
    header.client.stats_of(id).acquires.add(1);
    const auto state = Strategy::set_lock_bit(header, id);
    header.client.note_held(id);
    return static_cast<BufferState>(state);
  }

  template <typename Change>
  [[gnu::always_inline]] static BufferState update(const BufferHeader& header, Change change) {
    auto& word = Strategy::word_of(header);
    auto seen = word.load(cpu::acquire);  // Acquire: a refusal may rest on it alone.
    while (true) {
      if ((seen & buffer_state::locked) != 0) [[unlikely]] {
        seen = wait_until_unlocked(header.client, word, header.lock.id_in_mode());
      }
      const auto state = static_cast<BufferState>(seen);
      const std::optional<BufferState> wanted = change(state);
      if (!wanted || word.compare_exchange(seen, seen - state + *wanted)) return state;
      header.client.count(header.cas_retries);
    }
  }

 private:
  template <typename Word>
  [[gnu::noinline]] static Word wait_until_unlocked(Client& client, const cpu::Atomic<Word>& word,
                                                    LockId id) {
    client.stats_of(id).acquires.add(1);  // Waiting out a holder counts as a contended acquisition.
    const Word seen = Backoff(client, id).until(word, [](Word value) {
      return (value & buffer_state::locked) == 0;
    });
    cpu::fence(cpu::acquire);  // Pairs with unlock(), in case no CAS follows.
    return seen;
  }
};

struct AtomicHeader : WithLockBit<AtomicHeader> {
  [[gnu::always_inline]] static BufferState set_lock_bit(const BufferHeader& header, LockId id) {
    return hammer_bit(header.client, id, header.state, buffer_state::locked);
  }

  [[gnu::always_inline]] static void unlock(const BufferHeader& header, BufferState state) {
    header.state.store(state, cpu::release);  // Publishes the header to the next lock or CAS.
    header.client.note_released(header.lock.id);
  }
};

}  // namespace shmlab
