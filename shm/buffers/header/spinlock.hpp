// The buffer header up to PostgreSQL 9.5: a spinlock guards every change, pins included.
#pragma once

#include "shm/buffers/header/header.hpp"

namespace shmlab {

struct SpinLockHeader : PinsInState<SpinLockHeader> {
  static constexpr bool has_spinlock = true;
  static constexpr bool embeds_content_lock = false;

  static BufferState lock(const BufferHeader& header) {
    header.lock.acquire(header.client);
    return header.state.load(cpu::relaxed);  // Relaxed: the spinlock orders it.
  }

  static void unlock(const BufferHeader& header, BufferState state) {
    header.state.store(state, cpu::release);  // Publishes to those who read it without the lock.
    header.lock.release(header.client);
  }

  template <typename Change>
  static BufferState update(const BufferHeader& header, Change change) {
    const BufferState before = lock(header);
    unlock(header, std::optional<BufferState>(change(before)).value_or(before));
    return before;
  }
};

}  // namespace shmlab
