// First come, first served. It never sleeps, so one descheduled waiter holds up all behind it.
#pragma once

#include "shm/locks/backoff.hpp"

namespace shmlab {

struct TicketSpinLock {
  cpu::Atomic<uint32_t> next;
  cpu::Atomic<uint32_t> serving;
  SHMLAB_FIELDS(next, serving)

  void acquire(Client& client, LockId id) {
    const uint32_t ticket = next.fetch_add(1, cpu::relaxed);  // Relaxed: `serving` hands over.
    if (serving.load(cpu::acquire) == ticket) return;         // Pairs with release().
    spin_for(Wait(client, id), serving, [ticket](uint32_t turn) { return turn == ticket; });
    cpu::fence(cpu::acquire);  // Pairs with release().
  }

  bool try_acquire(Client& /*client*/, LockId /*id*/) {
    uint32_t turn = serving.load(cpu::acquire);  // Pairs with release().
    return next.compare_exchange(turn, turn + 1);
  }

  void release(Client& /*client*/, LockId /*id*/) {
    const uint32_t turn = serving.load(cpu::relaxed);  // Relaxed: only the holder writes it.
    serving.store(turn + 1, cpu::release);             // Publishes the guarded data.
  }

  bool at_rest() const { return next.peek() == serving.peek(); }
};

}  // namespace shmlab
