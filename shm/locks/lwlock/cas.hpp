// Heikki Linnakangas's 2013 patch: the 9.4 lock's counts, flags and mutex in one 64-bit word, so
// that a grant or a release is one CAS and needs the mutex only to touch the queue. It never reads
// first: it guesses the word, and a wrong guess costs a failed CAS.
#pragma once

#include <optional>

#include "shm/locks/lwlock/prefix_queue.hpp"

namespace shmlab {

// What the patch does on finding the mutex set: try again at once.
struct RetryAtOnce : Wait {
  using Wait::Wait;
  void pause() const { count_spins(1); }
};

template <typename MutexWait>
struct CasLwLockWith {
  static constexpr uint64_t mutex = 1;
  static constexpr uint64_t release_ok = uint64_t{1} << 8;
  static constexpr uint64_t waiters = uint64_t{1} << 16;
  static constexpr uint64_t exclusive = uint64_t{1} << 24;
  static constexpr uint64_t one_shared = uint64_t{1} << 32;
  static constexpr uint64_t holders = ~(exclusive - 1);

  cpu::Atomic<uint64_t> word;  // Nobody else can change it while `mutex` is set.
  PrefixQueue queue;
  SHMLAB_FIELDS(word, queue)
  SHMLAB_BITS(word, {"shared", ~(one_shared - 1)}, {"exclusive", exclusive}, {"mutex", mutex},
              {"waiters", waiters}, {"release_ok", release_ok})

  void initialise() { word.init(release_ok); }

  void acquire(Client& client, LockId id, Mode mode) {
    for (uint64_t flags = 0; !grant_or_queue(client, id, mode, mode, flags); flags = release_ok) {
      sleep_until_woken(client, Wait(client, id.in(mode)));
    }
  }

  bool try_acquire(Client& client, LockId id, Mode mode) {
    const auto grant = [mode](uint64_t state) {
      return grantable(state, mode) ? std::optional(state + grant_of(mode)) : std::nullopt;
    };
    return change(client, id, release_ok, grant).has_value();
  }

  bool acquire_or_wait(Client& client, LockId id) {
    if (grant_or_queue(client, id, Mode::exclusive, Mode::until_free, 0)) return true;
    sleep_until_woken(client, Wait(client, id.in(Mode::until_free)));
    return false;
  }

  void release(Client& client, LockId id, Mode /*mode*/) {
    const uint64_t state = *change(client, id, release_ok | exclusive, [](uint64_t held) {
      const uint64_t lowered = held - ((held & exclusive) != 0 ? exclusive : one_shared);
      return std::optional((held & waiters) != 0 ? lowered | mutex : lowered);
    });
    if ((state & mutex) != 0) wake_and_unlock(client, state);
  }

  uint32_t shared_holders(Client& /*client*/, LockId /*id*/) const {
    return static_cast<uint32_t>(word.load() / one_shared);
  }

  bool at_rest() const { return word.peek() == release_ok && queue.head.peek() == no_proc; }

 private:
  static uint64_t grant_of(Mode mode) { return mode == Mode::shared ? one_shared : exclusive; }
  static bool grantable(uint64_t state, Mode mode) {
    return (state & (mode == Mode::shared ? exclusive : holders)) == 0;
  }

  // Installs `next(state)` and returns it, or gives up when `next` returns nothing.
  template <typename Next>
  std::optional<uint64_t> change(Client& client, LockId id, uint64_t guess, Next next) {
    std::optional<MutexWait> wait;
    uint64_t believed = guess;
    for (bool guessing = true;; guessing = false) {
      believed &= ~mutex;
      const std::optional<uint64_t> desired = next(believed);
      if (!desired || word.compare_exchange(believed, *desired)) return desired;
      if ((believed & mutex) != 0) {
        if (!wait) wait.emplace(client, id.in(Mode::inner_spin));
        wait->pause();
      } else if (!guessing) {
        client.stats_of(id).spins.add(1);
      }
    }
  }

  bool grant_or_queue(Client& client, LockId id, Mode mode, Mode queue_as, uint64_t flags) {
    const uint64_t state = *change(client, id, release_ok, [=](uint64_t found) {
      return std::optional((found | flags) + (grantable(found, mode) ? grant_of(mode) : mutex));
    });
    if ((state & mutex) == 0) return true;
    queue.append_self(client, queue_as);
    unlock(state, state | waiters);
    return false;
  }

  void unlock(uint64_t state, uint64_t desired) {
    ensure(word.compare_exchange(state, desired & ~mutex), "the word changed under its mutex");
  }

  [[gnu::noinline]] void wake_and_unlock(Client& client, uint64_t state) {
    uint64_t desired = state;
    ProcNumber first_woken = no_proc;
    if ((state & holders) == 0 && (state & release_ok) != 0) {
      const PrefixQueue::Woken woken = queue.cut_prefix(client);
      first_woken = woken.first;
      if (woken.will_retry) desired &= ~release_ok;
      if (queue.empty()) desired &= ~waiters;
    }
    unlock(state, desired);
    wake_chain(client, first_woken);
  }
};

using CasLwLock = CasLwLockWith<RetryAtOnce>;

}  // namespace shmlab
