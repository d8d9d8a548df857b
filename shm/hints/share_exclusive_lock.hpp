// PostgreSQL 19's content lock. Its third mode, share-exclusive, admits readers but no second
// holder of its own kind. Queueing and sleeping are the LWLock's; granting and waking differ.
#pragma once

#include <utility>

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct ShareExclusiveLock : AtomicProtocol<ShareExclusiveLock> {
  static constexpr uint32_t share_exclusive = exclusive << 1;
  static constexpr uint32_t stronger_modes = exclusive | share_exclusive;
  static constexpr uint32_t any_holder = holders | share_exclusive;

  bool attempt(Client& client, LockId id, Mode mode) {
    uint32_t conflicts = mode == Mode::shared ? exclusive : stronger_modes;
    if (mode == Mode::exclusive) conflicts = any_holder;
    uint32_t seen = state.load(cpu::relaxed);  // Relaxed: the CAS confirms it.
    // As in the LWLock, even a refusal swaps.
    while (!state.compare_exchange(seen, (seen & conflicts) == 0 ? seen + grant(mode) : seen)) {
      client.stats_of(id).spins.add(1);
    }
    return (seen & conflicts) == 0;
  }

  // From shared to share-exclusive. It never waits: two upgraders would wait for each other.
  bool try_upgrade() {
    uint32_t seen = state.load(cpu::relaxed);  // Relaxed: a stale refusal only skips a hint.
    while ((seen & stronger_modes) == 0) {
      if (state.compare_exchange(seen, seen - one_shared + share_exclusive)) return true;
    }
    return false;
  }

  void release(Client& client, LockId id, Mode mode) {
    const uint32_t left = state.fetch_sub(grant(mode)) - grant(mode);
    // A second holder of a stronger mode would have carried into the next bit.
    const uint32_t forbidden = mode == Mode::shared ? exclusive : ~flags & ~(exclusive - 1);
    if ((left & forbidden) != 0 || (mode == Mode::exclusive && (left & any_holder) != 0)) {
      fail("mutual-exclusion", "a content lock was held in modes that conflict: {:#x} is left",
           left);
    }
    if ((left & (has_waiters | release_ok)) != (has_waiters | release_ok)) return;
    // Readers may never all leave a hot page, so a waiting flusher cannot be left until they do.
    const bool is_free = (left & any_holder) == 0;
    if (is_free || mode == Mode::share_exclusive) wake_compatible(client, id, is_free);
  }

 private:
  static constexpr uint32_t flags = list_locked | release_ok | has_waiters;

  static uint32_t grant(Mode mode) {
    if (mode == Mode::shared) return one_shared;
    return mode == Mode::exclusive ? exclusive : share_exclusive;
  }

  // Takes, in order, those who could hold the lock together.
  [[gnu::noinline]] void wake_compatible(Client& client, LockId id, bool is_free) {
    WakeChain woken;
    bool exclusive_fits = is_free;
    bool share_exclusive_fits = true;
    lock_list(client, id);
    for (ProcNumber next = waiters.head.get(); next != no_proc;) {
      const ProcNumber number = std::exchange(next, client.proc(next).lw_next.get());
      const Mode mode = client.proc(number).lw_mode.get();
      if (mode == Mode::exclusive && !exclusive_fits) continue;
      if (mode == Mode::share_exclusive && !std::exchange(share_exclusive_fits, false)) continue;
      waiters.remove(client, number);
      woken.append(client, number);
      // Relaxed: its owner reads this under the list lock.
      client.proc(number).lw_waiting.store(LwWait::wake_pending, cpu::relaxed);
      exclusive_fits = false;
      if (mode == Mode::exclusive) break;
    }
    unlock_list_with_flags(client, id, release_ok | (waiters.empty() ? has_waiters : 0),
                           woken.first == no_proc ? release_ok : 0);
    wake_chain(client, woken.first);
  }
};

}  // namespace shmlab
