// PostgreSQL's freelist up to 18: a stack under the strategy lock. It is nearly always empty, so
// its head is first read without the lock. Relaxed throughout: the lock orders all that matters.
#pragma once

#include "shm/buffers/clock.hpp"

namespace shmlab {

struct SpinLockFreelist {
  static constexpr bool exists = true;
  // Whether a sweep that holds the strategy lock anyway may use pop_locked().
  static constexpr bool waits_for_lock = true;

  static BufferId first(const BufferClock& clock) {
    return static_cast<BufferId>(clock.list().first_free.load(cpu::relaxed));
  }

  static BufferId pop(const BufferClock& clock, Client& client) {
    if (first(clock) == no_buffer) return no_buffer;
    clock.lock(client, clock.list_index());
    return pop_and_unlock(clock, client);
  }

  static BufferId pop_locked(const BufferClock& clock) {
    const BufferId buffer = first(clock);
    if (buffer == no_buffer) return no_buffer;
    cpu::Atomic<BufferId>& next = clock.descriptors[buffer].free_next;
    clock.list().first_free.store(next.load(cpu::relaxed), cpu::relaxed);
    next.store(BufferDesc::not_listed, cpu::relaxed);
    return buffer;
  }

  static bool push(const BufferClock& clock, Client& client, BufferId buffer) {
    cpu::Atomic<BufferId>& next = clock.descriptors[buffer].free_next;
    clock.lock(client, clock.list_index());
    const bool unlisted = next.load(cpu::relaxed) == BufferDesc::not_listed;
    if (unlisted) {
      next.store(first(clock), cpu::relaxed);
      clock.list().first_free.store(buffer, cpu::relaxed);
    }
    clock.unlock(client, clock.list_index());
    return unlisted;
  }

 protected:
  static BufferId pop_and_unlock(const BufferClock& clock, Client& client) {
    const BufferId buffer = pop_locked(clock);
    clock.unlock(client, clock.list_index());
    return buffer;
  }
};

}  // namespace shmlab
