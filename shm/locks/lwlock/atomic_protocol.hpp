// The LWLock from PostgreSQL 9.5. Holders are counted in one atomic word, and only the wait list
// needs a lock. The race: the holder may release between our failed attempt and our joining the
// list, and would then wake nobody. So:
//   1. attempt;  2. join the list;  3. attempt again, leaving the list on success;  4. sleep,
//   retry.
//
// As written this is PostgreSQL 18. A variant derives from it and hides the hooks that differ.
#pragma once

#include <optional>

#include "shm/locks/backoff.hpp"
#include "shm/locks/lock_variable.hpp"
#include "shm/locks/lwlock/sleeping.hpp"
#include "shm/locks/lwlock/wait_list.hpp"

namespace shmlab {

struct LwLockBits {
  using Word = uint32_t;
  static constexpr Word one_shared = 1;
  static constexpr Word exclusive = 1U << 18;
  static constexpr Word list_locked = 1U << 29;
  static constexpr Word release_ok = 1U << 30;  // Clear while a woken process has yet to run.
  static constexpr Word has_waiters = 1U << 31;
};

template <typename Variant, typename Bits = LwLockBits>
struct AtomicProtocol : Bits {
  using Bits::exclusive, Bits::has_waiters, Bits::list_locked, Bits::one_shared, Bits::release_ok;
  using typename Bits::Word;
  static constexpr Word sharers = exclusive - one_shared;
  static constexpr Word holders = exclusive | sharers;

  cpu::Atomic<Word> state;
  WaitList waiters;
  SHMLAB_FIELDS(state, waiters)
  SHMLAB_BITS(state, {"shared", sharers}, {"exclusive", exclusive}, {"locked", list_locked},
              {"has_waiters", has_waiters}, {"release_ok", release_ok})

  void initialise() { state.init(release_ok); }

  [[gnu::always_inline]] void acquire(Client& client, LockId id, Mode mode) {
    if (!variant().attempt(client, id, mode)) wait_and_acquire(client, id, mode);
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    return variant().attempt(client, id, mode);
  }

  bool acquire_or_wait(Client& client, LockId id) {
    return variant().attempt(client, id, Mode::exclusive) ||
           queue_and_sleep(client, id, Mode::exclusive, Mode::until_free);
  }

  [[gnu::always_inline]] void release(Client& client, LockId id, Mode mode) {
    const Word left = state.fetch_sub(grant_of(mode)) - grant_of(mode);
    if ((left & (has_waiters | release_ok | holders)) == (has_waiters | release_ok)) {
      wake_waiters(client, id);
    }
  }

  uint32_t shared_holders(Client& /*client*/, LockId /*id*/) const {
    return static_cast<uint32_t>((state.load() & sharers) / one_shared);
  }

  // The lock's variable: see ProgressLock.

  AtomicProtocol& variable_keeper() { return *this; }

  std::optional<uint64_t> wait_for_variable(Client& client, LockId id, LockVariable variable,
                                            uint64_t old) {
    while (true) {
      if (const auto seen = read_variable(client, id, variable); seen != old) return seen;
      const Wait wait(client, id.in(Mode::until_free));
      queue_self(client, id, Mode::until_free);
      state.fetch_or(release_ok);
      if (const auto seen = read_variable(client, id, variable); seen != old) {
        dequeue_self(client, id, wait);
        return seen;
      }
      sleep_until_woken(client, wait);
    }
  }

  void update_variable(Client& client, LockId id, LockVariable variable, uint64_t value) {
    if (!variable.under_list_lock) variable.value.exchange(value);
    WakeChain woken;
    variant().lock_list(client, id);
    // Relaxed: under the list lock.
    if (variable.under_list_lock) variable.value.store(value, cpu::relaxed);
    for (ProcNumber first = waiters.head.get();
         first != no_proc && client.proc(first).lw_mode.get() == Mode::until_free;
         first = waiters.head.get()) {
      take_waiter(client, first, woken);
    }
    variant().unlock_list(client, id);
    wake_chain(client, woken.first);
  }

  void clear_variable(Client& client, LockId id, LockVariable variable) {
    if (!variable.under_list_lock) return void(variable.value.exchange(0));
    variant().lock_list(client, id);
    variable.value.store(0, cpu::relaxed);  // Relaxed: under the list lock.
    variant().unlock_list(client, id);
  }

  // `has_waiters` may be stale.
  bool at_rest() const {
    return (state.peek() & ~has_waiters) == release_ok && waiters.head.peek() == no_proc;
  }

  // The hooks.

  static constexpr bool attempts_after_queueing = true;
  // Whether a waker marks those it takes, which spares them a walk of the list to find out.
  static constexpr bool marks_pending_wakes = true;
  // Otherwise `has_waiters` is cleared only by a later wake-up that finds nobody.
  static constexpr bool clears_has_waiters_early = true;

  [[gnu::always_inline]] bool attempt(Client& client, LockId id, Mode mode) {
    const Word conflicts = mode == Mode::shared ? exclusive : holders;
    // Even a refusal swaps, so that it is ordered against the holder's release.
    const auto granted = [=](Word seen) {
      return (seen & conflicts) == 0 ? seen + grant_of(mode) : seen;
    };
    return (state.change(granted, [&] { client.stats_of(id).spins.add(1); }) & conflicts) == 0;
  }

  void lock_list(Client& client, LockId id) {
    lock_bit(client, id.in(Mode::inner_spin), state, list_locked);
    client.note_held(id.in(Mode::inner_spin));
  }

  void unlock_list(Client& client, LockId id) {
    state.fetch_and(~list_locked);
    client.note_released(id);
  }

  void unlock_list_with_flags(Client& client, LockId id, Word clear, Word set) {
    change_flags(clear | list_locked, set);
    client.note_released(id);
  }

 protected:
  void change_flags(Word clear, Word set) {
    state.change([=](Word seen) { return (seen & ~clear) | set; });
  }

 private:
  static Word grant_of(Mode mode) { return mode == Mode::shared ? one_shared : exclusive; }
  Variant& variant() { return static_cast<Variant&>(*this); }

  // Gives nothing if there is no exclusive holder.
  std::optional<uint64_t> read_variable(Client& client, LockId id, LockVariable variable) {
    if ((state.load() & exclusive) == 0) return std::nullopt;
    if (variable.under_list_lock) variant().lock_list(client, id);
    const uint64_t value = variable.value.load();
    if (variable.under_list_lock) variant().unlock_list(client, id);
    return value;
  }

  void take_waiter(Client& client, ProcNumber number, WakeChain& woken) {
    waiters.remove(client, number);
    woken.append(client, number);
    if (!Variant::marks_pending_wakes) return;
    // Relaxed: its owner reads this under the list lock.
    client.proc(number).lw_waiting.store(LwWait::wake_pending, cpu::relaxed);
  }

  [[gnu::noinline]] void wait_and_acquire(Client& client, LockId id, Mode mode) {
    while (!queue_and_sleep(client, id, mode, mode)) {
      state.fetch_or(release_ok);
      if (variant().attempt(client, id, mode)) return;
    }
  }

  // Steps 2 to 4. Returns true if step 3 got the lock.
  bool queue_and_sleep(Client& client, LockId id, Mode mode, Mode queue_as) {
    const Wait wait(client, id.in(queue_as));
    queue_self(client, id, queue_as);
    if (Variant::attempts_after_queueing && variant().attempt(client, id, mode)) {
      dequeue_self(client, id, wait);
      return true;
    }
    sleep_until_woken(client, wait);
    return false;
  }

  void queue_self(Client& client, LockId id, Mode mode) {
    variant().lock_list(client, id);
    state.fetch_or(has_waiters);
    prepare_to_wait(client, mode);
    if (mode == Mode::until_free) {
      waiters.push_front(client, client.number());
    } else {
      waiters.push_back(client, client.number());
    }
    variant().unlock_list(client, id);
  }

  void dequeue_self(Client& client, LockId id, const Wait& wait) {
    cpu::Atomic<LwWait>& waiting = client.self().lw_waiting;
    variant().lock_list(client, id);
    const bool on_list = Variant::marks_pending_wakes ? waiting.load(cpu::relaxed) ==
                                                            LwWait::waiting  // Under the list lock.
                                                      : waiters.contains(client, client.number());
    if (on_list) waiters.remove(client, client.number());
    // Relaxed: only holders of the list lock change this flag.
    if (waiters.empty() && (state.load(cpu::relaxed) & has_waiters) != 0) {
      state.fetch_and(~has_waiters);
    }
    variant().unlock_list(client, id);
    if (on_list) {
      waiting.store(LwWait::not_waiting, cpu::relaxed);  // Relaxed: no waker can reach us now.
      return;
    }
    // A waker has taken us, and expects us to allow wake-ups again. Its post is on the way.
    state.fetch_or(release_ok);
    sleep_until_woken(client, wait);
  }

  // A shared waiter in front releases every shared waiter, even those behind writers.
  [[gnu::noinline]] void wake_waiters(Client& client, LockId id) {
    WakeChain woken;
    bool will_retry = false;
    variant().lock_list(client, id);
    for (ProcNumber next = waiters.head.get(); next != no_proc;) {
      const ProcNumber number = next;
      Proc& proc = client.proc(number);
      next = proc.lw_next.get();
      const Mode mode = proc.lw_mode.get();
      if (will_retry && mode == Mode::exclusive) continue;
      take_waiter(client, number, woken);
      will_retry |= mode != Mode::until_free;
      if (mode == Mode::exclusive) break;
    }
    const bool none_left =
        Variant::clears_has_waiters_early ? waiters.empty() : woken.first == no_proc;
    variant().unlock_list_with_flags(client, id, release_ok | (none_left ? has_waiters : 0),
                                     will_retry ? 0 : release_ok);
    wake_chain(client, woken.first);
  }
};

}  // namespace shmlab
