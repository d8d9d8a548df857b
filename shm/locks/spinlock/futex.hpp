// A mutex that sleeps in the kernel at once and is woken by the releaser, after Ulrich Drepper's
// "Futexes Are Tricky". The third state lets an uncontended release skip the system call.
#pragma once

#include "shm/stats/wait.hpp"

namespace shmlab {

struct FutexSpinLock {
  enum class State : uint32_t { free, held, held_with_sleepers };
  cpu::Atomic<State> state;
  SHMLAB_FIELDS(state)

  bool try_acquire(Client& /*client*/, LockId /*id*/) {
    State expected = State::free;
    return state.compare_exchange(expected, State::held);
  }

  void acquire(Client& client, LockId id) {
    if (try_acquire(client, id)) return;
    const Wait wait(client, id);
    while (state.exchange(State::held_with_sleepers) != State::free) {
      wait.count_sleep();
      state.wait(State::held_with_sleepers);
    }
  }

  void release(Client& /*client*/, LockId /*id*/) {
    if (state.exchange(State::free) == State::held_with_sleepers) state.wake();
  }

  bool at_rest() const { return state.peek() == State::free; }
};

}  // namespace shmlab
