// A lock whose readers write no shared line and run no atomic instruction. The idea of a bias that
// writers revoke is from Dice and Kogan's BRAVO. Without the bias this is the `atomic` lock.
//
// While biased, the lock holds a token. A reader subscribes once, with a full fence, by putting the
// token in a slot of its own. From then on it enters by marking the slot and checking the token:
// two plain accesses. A writer takes the inner lock, marks the token revoked, and must then learn
// who is inside, although a mark may still be in a reader's store buffer. So:
//   1. A process that has not subscribed is out: it would see the revocation as it subscribes.
//   2. A busy reader soon sees the revocation, and answers by clearing its slot.
//   3. If some subscriber stays silent, a heavy fence makes all marks visible.
// No token is issued twice, so a silent subscriber costs one heavy fence, not one for each write.
#pragma once

#include "shm/locks/doorbell.hpp"
#include "shm/locks/lwlock/atomic.hpp"
#include "shm/locks/lwlock/bias_budget.hpp"

namespace shmlab {

struct DistributedLwLock {
  static constexpr uint64_t unbiased = 2;  // Looks revoked, and so never equals a slot.
  static constexpr uint64_t inside = 1;    // In a slot, beside the token.
  static constexpr uint64_t revoked = 2;   // In the lock, beside the token.
  static constexpr size_t slot_count = 64;
  static constexpr Nanoseconds answer_time = microsecond;  // A fifth of a heavy fence.
  static constexpr Nanoseconds spin_time = 10 * microsecond;

  struct PerProcess {
    std::array<cpu::Atomic<uint64_t>, slot_count> slots;  // Only their owner writes them.
    Doorbell slot_cleared;
    cpu::Atomic<ProcNumber> last_subscriber;  // Used in the supervisor's record only.
    alignas(cpu::line_bytes) cpu::Observed<uint64_t> tokens_issued;  // Private, as is the next.
    cpu::Observed<uint32_t> inner_reads;
    SHMLAB_FIELDS(slots, slot_cleared, last_subscriber)
  };

  cpu::Atomic<uint64_t> token;
  AtomicLwLock inner;
  BiasBudget budget;
  SHMLAB_FIELDS(token, inner, budget)

  void initialise() {
    token.init(unbiased);
    inner.initialise();
  }

  [[gnu::always_inline]] void acquire(Client& client, LockId id, Mode mode) {
    if (mode != Mode::shared) return acquire_exclusive(client, id);
    if (!enter_by_slot(client, id)) [[unlikely]] {
      acquire_shared_slowly(client, id);
    }
  }

  [[gnu::always_inline]] void release(Client& client, LockId id, Mode mode) {
    if (mode != Mode::shared) return release_exclusive(client, id);
    cpu::Atomic<uint64_t>& slot = own_slot(client, id);
    const uint64_t marked = slot.load(cpu::relaxed);  // Relaxed: our own.
    // Without a mark the token is left unread, which would fetch a contended line twice.
    if ((marked & inside) == 0) [[unlikely]] {
      return inner.release(client, id, mode);
    }
    const uint64_t seen = token.load(cpu::relaxed);  // Relaxed: checked again below.
    if (marked != seen + inside) [[unlikely]] {
      return release_shared_slowly(client, id);
    }
    slot.store(seen, cpu::release);  // Our reads come before the writes of whoever sees this.
    cpu::light_fence();              // A writer that saw the mark and sleeps is seen here.
    if (token.load(cpu::relaxed) != seen) [[unlikely]] {
      unsubscribe(client, id);
    }
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    if (mode == Mode::shared)
      return enter_by_slot(client, id) || inner.try_acquire(client, id, mode);
    if (!inner.try_acquire(client, id, mode)) return false;
    if (revoke(client, id, false)) return true;
    inner.release(client, id, mode);
    return false;
  }

  bool acquire_or_wait(Client& client, LockId id) {
    answer_revocation(client, id);
    return inner.acquire_or_wait(client, id) && revoke(client, id, true);
  }

  bool at_rest() const {
    return inner.at_rest() && (token.peek() == unbiased || (token.peek() & revoked) == 0);
  }

 private:
  static PerProcess& own_area(const Client& client) {
    return *reinterpret_cast<PerProcess*>(client.lwlock_area);
  }
  static PerProcess& area(const Client& client, ProcNumber number) {
    return client.procs().lwlock_areas.get<PerProcess>(number);
  }
  static size_t slot_index(LockId id) { return (id.index() + 13 * id.event()) % slot_count; }
  static cpu::Atomic<uint64_t>& own_slot(const Client& client, LockId id) {
    return own_area(client).slots[slot_index(id)];
  }

  static uint64_t new_token(const Client& client) {
    own_area(client).tokens_issued.add(1);
    return (own_area(client).tokens_issued.get() << 16 | client.number()) << 2;
  }

  [[gnu::always_inline]] bool enter_by_slot(Client& client, LockId id) {
    cpu::Atomic<uint64_t>& slot = own_slot(client, id);
    const uint64_t seen = token.load(cpu::relaxed);  // Relaxed: checked again below.
    if (slot.load(cpu::relaxed) != seen) return false;
    // Release: a writer of the slot's last lock may take this as proof that we have left.
    slot.store(seen + inside, cpu::release);
    cpu::light_fence();  // Pairs with the heavy one in revoke().
    // Relaxed: subscribing has already shown us all that was written before this token.
    if (token.load(cpu::relaxed) == seen) [[likely]] {
      return true;
    }
    unsubscribe(client, id);
    return false;
  }

  [[gnu::noinline]] static void unsubscribe(const Client& client, LockId id) {
    own_slot(client, id).store(0);
    own_area(client).slot_cleared.ring_for_sleepers();
  }

  // Step 2, from the reader's side. Returns the token.
  uint64_t answer_revocation(const Client& client, LockId id) const {
    const uint64_t seen = token.load(cpu::relaxed);  // Relaxed: silence is always safe.
    if (seen != unbiased && own_slot(client, id).load(cpu::relaxed) == (seen & ~revoked)) {
      unsubscribe(client, id);
    }
    return seen;
  }

  // Between two tokens a writer is usually gone in a microsecond, much sooner than a sleeper wakes.
  uint64_t outwait_writer(Client& client, LockId lock_in_mode) const {
    const uint64_t seen = answer_revocation(client, lock_in_mode);
    if (seen == unbiased || (seen & revoked) == 0) return seen;
    spin_briefly(
        Wait(client, lock_in_mode), token, [seen](uint64_t now) { return now != seen; }, spin_time);
    return token.load(cpu::relaxed);  // Relaxed: subscribing checks it again.
  }

  bool subscribe_and_enter(const Client& client, LockId id, uint64_t seen) {
    cpu::Atomic<uint64_t>& slot = own_slot(client, id);
    // Relaxed: our own. It may be marked for another lock that we hold.
    if ((seen & revoked) != 0 || (slot.load(cpu::relaxed) & inside) != 0) return false;
    cpu::Atomic<ProcNumber>& last = area(client, no_proc).last_subscriber;
    for (ProcNumber known = last.load(); known < client.number();) {
      if (last.compare_exchange(known, client.number())) break;
    }
    slot.store(seen + inside);
    if (token.load() == seen) return true;
    unsubscribe(client, id);
    return false;
  }

  [[gnu::noinline]] void acquire_shared_slowly(Client& client, LockId id) {
    // Relaxed: a stale value only picks the slower way.
    for (int attempt = 0; attempt < 2 && token.load(cpu::relaxed) != unbiased; ++attempt) {
      if (subscribe_and_enter(client, id, outwait_writer(client, id.in(Mode::shared)))) return;
    }
    inner.acquire(client, id, Mode::shared);
    if (!budget.favours_bias(client, own_area(client).inner_reads)) return;
    uint64_t expected = unbiased;  // Holding the inner lock keeps writers out.
    token.compare_exchange(expected, new_token(client));
  }

  [[gnu::noinline]] void release_shared_slowly(Client& client, LockId id) {
    // Relaxed: while we are inside, only the revoked bit can change.
    const uint64_t ours = (token.load(cpu::relaxed) & ~revoked) + inside;
    if (own_slot(client, id).load(cpu::relaxed) == ours) return unsubscribe(client, id);
    inner.release(client, id, Mode::shared);
  }

  void acquire_exclusive(Client& client, LockId id) {
    // Relaxed: the first is a hint, and the inner lock orders the second.
    if (token.load(cpu::relaxed) != unbiased) outwait_writer(client, id.in(Mode::exclusive));
    inner.acquire(client, id, Mode::exclusive);
    if (token.load(cpu::relaxed) != unbiased) revoke(client, id, true);
  }

  void release_exclusive(Client& client, LockId id) {
    // Relaxed: ours while we hold the inner lock. Release: publishes our writes to subscribers.
    if (token.load(cpu::relaxed) != unbiased) token.store(new_token(client), cpu::release);
    inner.release(client, id, Mode::exclusive);
  }

  // Call with the inner lock held exclusive. Fails only if a reader is inside and we may not wait.
  [[gnu::noinline]] bool revoke(Client& client, LockId id, bool may_wait) {
    const uint64_t old = token.load(cpu::relaxed);  // Relaxed: ours while we hold the inner lock.
    if (old == unbiased) return true;
    token.store(old + revoked);
    const Nanoseconds began = cpu::now();
    answer_revocation(client, id);

    const ProcNumber last = area(client, no_proc).last_subscriber.load();
    const ProcNumber silent = first_silent_subscriber(client, id, old, last);
    if (silent <= last) cpu::heavy_fence();
    const bool worthwhile = budget.pay_for_revocation(client, began, silent <= last);

    for (ProcNumber number = silent; number <= last; ++number) {
      const cpu::Atomic<uint64_t>& slot = area(client, number).slots[slot_index(id)];
      const auto outside = [old](uint64_t value) { return value != old + inside; };
      if (outside(slot.load())) continue;
      if (!may_wait) {
        token.store(old);
        return false;
      }
      const Wait wait(client, id.in(Mode::exclusive));
      spin_briefly(wait, slot, outside, spin_time);
      area(client, number).slot_cleared.sleep_until(wait, [&] { return outside(slot.load()); });
    }
    if (!worthwhile) token.store(unbiased, cpu::relaxed);  // Relaxed: the inner lock takes over.
    return true;
  }

  // Steps 1 and 2. Gives a number past `last` if all have answered.
  static ProcNumber first_silent_subscriber(Client& client, LockId id, uint64_t old,
                                            ProcNumber last) {
    constexpr ProcNumber look_ahead = 8;
    const auto answered = [old](uint64_t value) { return (value & ~inside) != old; };
    ProcNumber number = 1;
    for (; number <= last; ++number) {
      cpu::prefetch(&area(client, std::min(number + look_ahead, last)).slots[slot_index(id)]);
      const cpu::Atomic<uint64_t>& slot = area(client, number).slots[slot_index(id)];
      if (answered(slot.load())) continue;
      spin_briefly(Wait(client, id.in(Mode::exclusive)), slot, answered, answer_time);
      if (!answered(slot.load())) break;
    }
    return number;
  }
};

static_assert(sizeof(DistributedLwLock) == 24);

}  // namespace shmlab
