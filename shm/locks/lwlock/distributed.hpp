// A lock whose readers write no shared line and run no atomic instruction, for as long as it is
// biased towards them (reader_slots.hpp). A writer takes the inner lock and evicts them. When that
// happens too often to pay (bias_budget.hpp), the bias goes, and this is the `atomic` lock with
// a short spin for those who hold another. The idea of a revocable bias over an ordinary lock is
// from Dice and Kogan's BRAVO.
#pragma once

#include "shm/locks/lwlock/atomic.hpp"
#include "shm/locks/lwlock/bias_budget.hpp"
#include "shm/locks/lwlock/reader_slots.hpp"

namespace shmlab {

struct DistributedLwLock {
  static constexpr uint32_t open = 1;       // Readers may subscribe.
  static constexpr uint32_t suspended = 2;  // A writer is in, and will open it again.
  static constexpr uint32_t biased = open | suspended;
  static constexpr uint32_t one_identity = 4;
  static constexpr Nanoseconds spin_time = 10 * microsecond;  // About what a sleep would cost.
  static constexpr int spins_before_sleep = 3;  // Each ends with an attempt that may lose a race.

  using PerProcess = ReaderArea;

  // Changes only under the inner lock. Above the flags is the identity, given with the first bias.
  cpu::Atomic<uint32_t> bias;
  AtomicLwLock inner;
  BiasBudget budget;
  SHMLAB_FIELDS(bias, inner, budget)

  void initialise() { inner.initialise(); }

  [[gnu::always_inline]] void acquire(Client& client, LockId id, Mode mode) {
    if (mode != Mode::shared) return acquire_exclusive(client, id);
    const OwnSlot slot(client, id, this);
    if (!slot.subscribed() || !slot.mark(true)) [[unlikely]] {
      acquire_shared_slowly(client, id);
    }
  }

  [[gnu::always_inline]] void release(Client& client, LockId id, Mode mode) {
    if (mode != Mode::shared) return release_exclusive(client, id);
    const OwnSlot slot(client, id, this);
    if (!slot.subscribed()) [[unlikely]] {
      release_unsubscribed(client, id);
    } else if (!slot.mark(false)) [[unlikely]] {
      clear_slot(client, id);
    }
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    const OwnSlot slot(client, id, this);
    if (mode == Mode::shared && slot.subscribed()) {
      if (slot.mark(true)) return true;
      slot.clear();
    }
    if (!inner.try_acquire(client, id, mode)) return false;
    if (mode == Mode::shared || evict_readers(client, id, false)) return true;
    release_exclusive(client, id);
    return false;
  }

  bool acquire_or_wait(Client& client, LockId id) {
    return inner.acquire_or_wait(client, id) && evict_readers(client, id, true);
  }

  // A lock with a variable has no readers, so it is never biased.
  auto& variable_keeper() { return inner.variable_keeper(); }

  bool at_rest() const { return inner.at_rest() && (bias.peek() & suspended) == 0; }

 private:
  // Relaxed: without the inner lock it is only a hint, and with it that lock orders it.
  uint32_t read_bias() const { return bias.load(cpu::relaxed); }
  static uint32_t identity_in(uint32_t state) { return state / one_identity; }

  [[gnu::noinline]] void clear_slot(const Client& client, LockId id) const {
    OwnSlot(client, id, this).clear();
  }

  // Call when not holding this lock. Whoever may have to wait for it first gives up its slot.
  void leave_slot(const Client& client, LockId id, uint32_t state) const {
    if (identity_in(state) != 0 && OwnSlot(client, id, this).is_for(identity_in(state))) {
      clear_slot(client, id);
    }
  }

  // A writer under the bias is usually gone in a microsecond, much sooner than a sleeper wakes.
  [[gnu::noinline]] uint32_t outwait_writer(Client& client, LockId lock_in_mode) const {
    const uint32_t state = read_bias();
    if ((state & suspended) == 0) return state;
    const auto changed = [state](uint32_t now) { return now != state; };
    spin_briefly(Wait(client, lock_in_mode), bias, changed, spin_time);
    return read_bias();
  }

  void acquire_inner(Client& client, LockId id, Mode mode) {
    if (!inner.try_acquire(client, id, mode)) outwait_holders(client, id, mode);
  }

  // Whoever sleeps with another lock held puts its waiters to sleep too. Any other process does
  // better to sleep at once, which leaves this lock's line with its holder.
  [[gnu::noinline]] void outwait_holders(Client& client, LockId id, Mode mode) {
    const uint32_t conflicts =
        mode == Mode::shared ? AtomicLwLock::exclusive : AtomicLwLock::holders;
    const auto is_free = [conflicts](uint32_t state) { return (state & conflicts) == 0; };
    const int spins = client.stats().held_count.get() > 0 ? spins_before_sleep : 0;
    for (int attempt = 0; attempt < spins; ++attempt) {
      if (!spin_briefly(Wait(client, id.in(mode)), inner.state, is_free, spin_time)) break;
      if (inner.try_acquire(client, id, mode)) return;
    }
    inner.acquire(client, id, mode);
  }

  [[gnu::noinline]] bool subscribe(Client& client, LockId id) {
    const OwnSlot slot(client, id, this);
    if (slot.occupied()) return false;  // By another lock that we hold.
    for (int attempt = 0; attempt < 2; ++attempt) {
      const uint32_t state = outwait_writer(client, id.in(Mode::shared));
      if ((state & open) == 0) return false;
      slot.subscribe(client, identity_in(state));
      if (bias.load() == state) return true;
      slot.clear();
    }
    return false;
  }

  [[gnu::noinline]] void acquire_shared_slowly(Client& client, LockId id) {
    uint32_t state = read_bias();
    leave_slot(client, id, state);
    if ((state & biased) != 0 && subscribe(client, id)) return;
    acquire_inner(client, id, Mode::shared);
    if (!budget.favours_bias(client, ReaderArea::own(client).unbiased_reads)) return;
    state = read_bias();
    uint32_t identity = identity_in(state);
    if (identity == 0) identity = ReaderArea::of(client, no_proc).last_identity.fetch_add(1) + 1;
    bias.compare_exchange(state, identity * one_identity | open);  // Another reader may be first.
  }

  [[gnu::noinline]] void release_unsubscribed(Client& client, LockId id) {
    const OwnSlot slot(client, id, this);
    // The bias is read only if need be, since that would fetch a contended line twice.
    if (slot.occupied() && slot.is_for(identity_in(read_bias()))) return slot.clear();
    inner.release(client, id, Mode::shared);
  }

  void acquire_exclusive(Client& client, LockId id) {
    if (const uint32_t state = read_bias(); (state & biased) != 0) {
      leave_slot(client, id, state);
      outwait_writer(client, id.in(Mode::exclusive));
    }
    acquire_inner(client, id, Mode::exclusive);
    if ((read_bias() & open) != 0) evict_readers(client, id, true);
  }

  void release_exclusive(Client& client, LockId id) {
    // Release: publishes our writes to those who subscribe.
    const uint32_t state = read_bias();
    if ((state & suspended) != 0) bias.store(state ^ biased, cpu::release);
    inner.release(client, id, Mode::exclusive);
  }

  // Call with the inner lock held exclusive. Fails only if a reader is inside and we may not wait.
  [[gnu::noinline]] bool evict_readers(Client& client, LockId id, bool may_wait) {
    const uint32_t state = read_bias();
    if ((state & open) == 0) return true;
    bias.store(state ^ biased);
    const Nanoseconds began = cpu::now();
    // A conditional writer may itself be inside, as a reader.
    if (!OwnSlot(client, id, this).occupied()) leave_slot(client, id, state);

    Eviction eviction(client, id, identity_in(state));
    const bool fenced = eviction.cancel_subscriptions(static_cast<uint32_t>(began));
    const bool worthwhile = budget.pay_for_revocation(client, began, fenced);
    if (!eviction.await_readers(may_wait, spin_time)) return false;
    if (!worthwhile)
      bias.store(state & ~biased, cpu::relaxed);  // Relaxed: the inner lock takes over.
    return true;
  }
};

static_assert(sizeof(DistributedLwLock) == 20);

}  // namespace shmlab
