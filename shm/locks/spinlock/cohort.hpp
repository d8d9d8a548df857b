// A cohort lock, after Dice, Marathe and Shavit. Each socket has an MCS queue of its own, whose
// head competes for the global lock. A releaser passes both to a neighbour if one is waiting, so
// the lock and the data that it guards cross between sockets once in many operations.
#pragma once

#include <algorithm>

#include "shm/locks/spinlock/mcs_queue.hpp"
#include "shm/locks/turnstile.hpp"

namespace shmlab {

struct CohortSpinLock {
  static constexpr uint32_t cohort_count = 4;  // Further sockets share.
  // Longer than a round of a large machine: once waiters sleep, each hand-over costs a wake-up.
  static constexpr Nanoseconds spin_time = 200 * microsecond;

  static constexpr Tuning<CountSetting> passes_max{
      {.name = "cohort-passes",
       .fallback = "64",
       .max = "1000000",
       .help = "most hand-overs of a cohort lock within a socket, while the others wait"}};
  static SettingList tunings() { return {&passes_max}; }

  // A grant is `asleep` while its owner is, and then `head_only` plus the number of passes so far.
  static constexpr uint32_t asleep = 1;
  static constexpr uint32_t head_only = 2;

  struct PerProcess {
    McsQueue::Nodes queues;
    Doorbell bell;
    SHMLAB_FIELDS(queues, bell)
  };

  // Padded rather than aligned, so that the lock can follow an LWLock's fields.
  struct Cohort {
    std::array<std::byte, cpu::apart_bytes - sizeof(McsQueue)> padding;
    McsQueue queue;
  };

  Turnstile global;
  std::array<Cohort, cohort_count> cohorts;
  SHMLAB_FIELDS(global, cohorts)

  void acquire(Client& client, LockId id) {
    const uint32_t cohort = cpu::current_node() % cohort_count;
    const uint32_t mine = McsQueue::claim_node(client, id);
    McsQueue::Node& own = McsQueue::node(client, mine);
    const uint32_t passes =
        cohorts[cohort].queue.join(client, mine) ? 0 : await_grant(client, id, own) - head_only;
    if (passes == 0) global.enter(client, id, bells(client, id), spin_time);
    own.note.set(passes * cohort_count + cohort);  // The process may move before it releases.
  }

  bool try_acquire(Client& client, LockId id) {
    const uint32_t cohort = cpu::current_node() % cohort_count;
    const uint32_t mine = McsQueue::claim_node(client, id);
    if (!cohorts[cohort].queue.join_if_empty(client, mine)) return false;
    McsQueue::node(client, mine).note.set(cohort);
    if (global.try_enter()) return true;
    hand_over(cohorts[cohort].queue.leave(client, id, mine), 0);
    return false;
  }

  void release(Client& client, LockId id) {
    const uint32_t mine = McsQueue::node_for(client, id);
    const uint32_t note = McsQueue::node(client, mine).note.get();
    const uint32_t passes = note / cohort_count;
    McsQueue::Node* const next = cohorts[note % cohort_count].queue.leave(client, id, mine);
    const bool passing = next != nullptr && passes < client.tuned(passes_max);
    if (!passing) global.leave(bells(client, id));
    hand_over(next, passing ? passes + 1 : 0);
  }

  bool at_rest() const {
    const auto idle = [](const Cohort& cohort) { return cohort.queue.at_rest(); };
    return global.at_rest() && std::ranges::all_of(cohorts, idle);
  }

 private:
  static Turnstile::Bells bells(const Client& client, LockId id) {
    return {client.procs().spinlock_areas, id.index(), offsetof(PerProcess, bell)};
  }

  static uint32_t await_grant(Client& client, LockId id, McsQueue::Node& own) {
    const Wait wait(client, id);
    const auto granted = [](uint32_t grant) { return grant >= head_only; };
    if (!spin_briefly(wait, own.grant, granted, spin_time)) {
      uint32_t expected = McsQueue::not_granted;
      own.grant.compare_exchange(expected, asleep);
    }
    uint32_t grant = own.grant.load();
    for (; !granted(grant); grant = own.grant.load()) {
      wait.count_sleep();
      own.grant.wait(asleep);
    }
    return grant;
  }

  static void hand_over(McsQueue::Node* next, uint32_t passes) {
    if (next != nullptr && next->grant.exchange(head_only + passes) == asleep) next->grant.wake();
  }
};

}  // namespace shmlab
