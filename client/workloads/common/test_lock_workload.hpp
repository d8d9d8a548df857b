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
        conditional_(Chance::percent(context.settings[setting::conditional])) {}

  void initialise() override { locks_.note_used(lock_count_); }

 protected:
  // `operation(lock, data)` returns whether it wrote. One lock is the usual case, and the only one
  // in which the loop's own cost shows, so it skips the choosing.
  template <typename Operation>
  [[gnu::always_inline]] void repeat(Client& client, uint32_t client_index,
                                     Operation operation) const {
    uint64_t writes = 0;
    auto lock = locks_.lock(0);
    GuardedData data = locks_.data(0, lines_);
    const uint32_t lock_count = lock_count_;
    for (Pacer pacer(client, pace_, client_index); pacer.next();) {
      if (lock_count > 1) {
        const uint32_t index = client.random.below(lock_count);
        lock = locks_.lock(index);
        data = locks_.data(index, lines_);
      }
      writes += operation(lock, data) ? 1 : 0;
    }
    locks_.add_writes(writes);
  }

  Nanoseconds hold() const { return hold_; }
  Chance conditional() const { return conditional_; }

 private:
  const Locks& locks_;
  Pace pace_;
  uint32_t lock_count_;
  uint32_t lines_;
  Nanoseconds hold_;
  Chance conditional_;
};

}  // namespace shmlab
