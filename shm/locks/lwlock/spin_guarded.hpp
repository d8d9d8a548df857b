// The LWLock up to PostgreSQL 9.4: counts and a queue, under a spinlock. Even a shared acquire and
// release take the spinlock twice, and a process descheduled in between stops all the others.
#pragma once

#include "shm/locks/lwlock/inner_spinlock.hpp"
#include "shm/locks/lwlock/prefix_queue.hpp"

namespace shmlab {

struct SpinGuardedLwLock {
  static constexpr bool has_inner_spinlock = true;

  // Cleared while a woken process has yet to run, so that each release does not wake one more.
  cpu::Plain<bool> release_ok;
  cpu::Plain<bool> exclusive;
  cpu::Plain<uint32_t> shared;
  PrefixQueue queue;
  SHMLAB_FIELDS(release_ok, exclusive, shared, queue)

  void initialise() { release_ok.init(true); }

  void acquire(Client& client, LockId id, Mode mode) {
    for (bool retry = false; !grant_or_queue(client, id, mode, mode, retry); retry = true) {
      sleep_until_woken(client, Wait(client, id.in(mode)));
    }
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    return grant_or_queue(client, id, mode, Mode::none, false);
  }

  bool acquire_or_wait(Client& client, LockId id) {
    if (grant_or_queue(client, id, Mode::exclusive, Mode::until_free, false)) return true;
    sleep_until_woken(client, Wait(client, id.in(Mode::until_free)));
    return false;
  }

  void release(Client& client, LockId id, Mode /*mode*/) {
    const SpinLock mutex = inner_spinlock(this, id);
    mutex.acquire(client);
    if (exclusive.get()) {
      exclusive.set(false);
    } else {
      shared.set(shared.get() - 1);
    }
    ProcNumber first_woken = no_proc;
    if (!queue.empty() && shared.get() == 0 && release_ok.get()) {
      const PrefixQueue::Woken woken = queue.cut_prefix(client);
      release_ok.set(!woken.will_retry);
      first_woken = woken.first;
    }
    mutex.release(client);
    wake_chain(client, first_woken);
  }

  uint32_t shared_holders(Client& client, LockId id) {
    const SpinLock mutex = inner_spinlock(this, id);
    mutex.acquire(client);
    const uint32_t holders = shared.get();
    mutex.release(client);
    return holders;
  }

  bool at_rest() const {
    return release_ok.peek() && !exclusive.peek() && shared.peek() == 0 &&
           queue.head.peek() == no_proc;
  }

 private:
  bool grant(Mode mode) {
    if (exclusive.get()) return false;
    const uint32_t readers = shared.get();
    if (mode == Mode::shared) {
      shared.set(readers + 1);
    } else if (readers == 0) {
      exclusive.set(true);
    }
    return mode == Mode::shared || readers == 0;
  }

  bool grant_or_queue(Client& client, LockId id, Mode mode, Mode queue_as, bool retry) {
    const SpinLock mutex = inner_spinlock(this, id);
    mutex.acquire(client);
    if (retry) release_ok.set(true);
    const bool granted = grant(mode);
    if (!granted && queue_as != Mode::none) queue.append_self(client, queue_as);
    mutex.release(client);
    return granted;
  }
};

}  // namespace shmlab
