// What the `lock` and `spin` workloads share: pick a test lock, hold it, use its data.
#pragma once

#include "client/harness/workload.hpp"
#include "client/workloads/common/settings.hpp"
#include "config/settings/resolve.hpp"
#include "shm/test_locks/test_locks.hpp"

namespace shmlab {

inline void test_lock_defaults(Draft& draft) {
  if (!draft.checking()) return;
  draft.suggest(setting::ops, "3");
  draft.suggest(setting::conditional, "30");
  draft.drop(setting::hold, "under the checker");
}

template <typename Locks>
class TestLockWorkload : public Workload {
 public:
  explicit TestLockWorkload(const RunContext& context)
      : locks_(context.segment.part<Locks>()),
        pace_(context.pace),
        lock_count_(context.settings[setting::locks]),
        lines_(context.settings[setting::lines]),
        hold_(context.settings[setting::hold]),
        conditional_(Chance::percent(context.settings[setting::conditional])) {
    if (conditional_.never()) return;
    give_ups_ = context.layout.catalog().counter(
        {.name = "give_ups", .better = Better::less, .shows_progress = false});
  }

  void initialise() override { locks_.note_used(lock_count_); }

 protected:
  enum class Outcome : uint8_t { read, wrote, gave_up };

  // `operation(lock, data)` returns whether it wrote.
  template <typename Operation>
  [[gnu::always_inline]] void repeat(Client& client, uint32_t client_index,
                                     Operation operation) const {
    Pacer pacer(client, pace_, client_index);
    pick_locks(client, pacer, operation);
  }

  // `attempt(lock, data)` returns an Outcome. Giving up counts towards `ops` and `rate`, but it is
  // no operation.
  template <typename Attempt>
  void repeat_attempts(Client& client, uint32_t client_index, Attempt attempt) const {
    cpu::Observed<uint64_t> attempts = {};
    Pacer pacer(client, pace_, client_index, attempts);
    pick_locks(client, pacer, [&](auto lock, GuardedData data) {
      const Outcome outcome = attempt(lock, data);
      if (outcome == Outcome::gave_up) {
        pacer.leave_untimed();
        client.count(give_ups_);
      } else {
        client.stats().ops.add(1);
      }
      return outcome == Outcome::wrote;
    });
  }

  Nanoseconds hold() const { return hold_; }
  Chance conditional() const { return conditional_; }

 private:
  // One lock is the usual case, and the only one in which the loop's own cost shows, so it skips
  // the choosing.
  template <typename Operation>
  [[gnu::always_inline]] void pick_locks(Client& client, Pacer& pacer, Operation operation) const {
    uint64_t writes = 0;
    auto lock = locks_.lock(0);
    GuardedData data = locks_.data(0, lines_);
    const uint32_t lock_count = lock_count_;
    while (pacer.next()) {
      if (lock_count > 1) {
        const uint32_t index = client.random.below(lock_count);
        lock = locks_.lock(index);
        data = locks_.data(index, lines_);
      }
      writes += operation(lock, data) ? 1 : 0;
    }
    locks_.add_writes(writes);
  }

  const Locks& locks_;
  Pace pace_;
  uint32_t lock_count_;
  uint32_t lines_;
  Nanoseconds hold_;
  Chance conditional_;
  CounterId give_ups_ = {};
};

}  // namespace shmlab
