// The buffer header of PostgreSQL 19: one 64-bit word that also holds the content lock. Releasing
// that lock and unpinning are subtractions, which do not wait for the header's lock bit. So
// unlocking the header cannot be a store, and pins may fall while it is locked.
#pragma once

#include "shm/buffers/header/atomic.hpp"
#include "shm/locks/latch.hpp"
#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

// Above the 32 bits of a BufferState. The header's lock guards the wait list.
struct CombinedBits {
  using Word = uint64_t;
  static constexpr Word list_locked = buffer_state::locked;
  static constexpr Word has_waiters = Word{1} << 32;
  static constexpr Word release_ok = Word{1} << 33;
  static constexpr Word one_shared = Word{1} << 34;
  static constexpr Word exclusive = Word{1} << 52;
};

struct CombinedState : AtomicProtocol<CombinedState, CombinedBits> {
  void describe_bits(Shape& shape) const {
    shape.name_bits(this, &state, buffer_state_bits());
    AtomicProtocol::describe_bits(shape);
  }

  bool at_rest() const {
    return (state.peek() & (holders | release_ok)) == release_ok && waiters.head.peek() == no_proc;
  }
};

struct CombinedHeader : WithLockBit<CombinedHeader> {
  static constexpr bool has_combined_state = true;

  static cpu::Atomic<uint64_t>& word_of(const BufferHeader& header) {
    return reinterpret_cast<CombinedState*>(header.lock.address)->state;
  }

  // From 19, the header's lock is waited for by reading, like a wait list's.
  [[gnu::always_inline]] static uint64_t set_lock_bit(const BufferHeader& header, LockId id) {
    return lock_bit(header.client, id, word_of(header), CombinedBits::list_locked);
  }

  static void unlock(const BufferHeader& header, BufferState state) {
    const auto found = static_cast<BufferState>(unlock_adding(header, state, 0));
    // The other pin may have gone since the waiter counted, and before there was a flag to see.
    if ((state & ~found & buffer_state::pin_count_waiter) != 0 && pin_count(header, found) == 1) {
      set_latch(header.client, header.client.number());
    }
  }

  static void pin_and_unlock(const BufferHeader& header, BufferState state) {
    unlock_adding(header, state, buffer_state::one_pin);
  }

  [[gnu::always_inline]] static BufferState unpin(const BufferHeader& header) {
    return had_a_pin(static_cast<BufferState>(word_of(header).fetch_sub(buffer_state::one_pin)));
  }

 private:
  // Takes all but the pins from `state`. Returns the word that it replaced.
  static uint64_t unlock_adding(const BufferHeader& header, BufferState state, BufferState pins) {
    constexpr uint64_t set_by_holder = BufferState{~buffer_state::pins};
    const uint64_t found = word_of(header).change(
        [=](uint64_t word) { return ((word & ~set_by_holder) | (state & set_by_holder)) + pins; },
        [&] { header.client.count(header.cas_retries); });
    header.client.note_released(header.lock.id);
    return found;
  }
};

}  // namespace shmlab
