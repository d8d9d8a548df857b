// The shared state of buffer replacement, and the steps that sweep and freelist strategies are put
// together from. As in PostgreSQL, the hand, the allocation counter, the head of the freelist and
// their spinlock share one cache line.
#pragma once

#include "shm/buffers/descriptors.hpp"
#include "shm/locks/latch.hpp"

namespace shmlab {

struct alignas(cpu::line_bytes) StrategyControl {
  cpu::Atomic<uint64_t> wide_hand;  // For sweeps whose hand never wraps.
  cpu::Plain<uint64_t> passes;      // Guarded by the strategy lock.
  cpu::Atomic<uint64_t> allocations;
  cpu::Plain<uint64_t> allocations_handed;  // To bgwriters, in all. Guarded likewise.
  cpu::Atomic<uint64_t> first_free;         // A buffer, below the version of a lock-free list.
  cpu::Atomic<uint32_t> hand;
  cpu::Atomic<ProcNumber> sleeping_bgwriter;
  cpu::Atomic<int32_t> free_count;  // Kept only for the reclaimer.
  cpu::Atomic<bool> slow_path;
  SHMLAB_FIELDS(wide_hand, passes, allocations, allocations_handed, first_free, hand,
                sleeping_bgwriter, free_count, slow_path)
};

// What one process slot has done in all, which the shared counts must add up to.
struct alignas(cpu::line_bytes) ClockTally {
  cpu::Observed<uint64_t> allocations;
  cpu::Observed<uint64_t> ticks;
  cpu::Observed<uint64_t> positions_unused;  // Taken from the hand, but never examined.
};

// One process's private part in the sweep.
struct Seeker {
  Client& client;
  ClockTally& tally;
  uint64_t batch_next = 0;
  uint64_t batch_end = 0;
  uint32_t range = 0;
  uint32_t range_budget = 0;
};

// A buffer that its finder alone has pinned, and its state just before.
struct Victim {
  BufferId buffer = no_buffer;
  BufferState state = 0;

  explicit operator bool() const { return buffer != no_buffer; }
};

// The buffers that one hand goes round.
struct ClockRange {
  BufferId first;
  uint32_t count;
};

class BufferClock {
 public:
  struct Needs {
    bool lwlock;  // In place of the spinlock.
    uint32_t range_count;
    bool list_apart;  // On a line of its own, with its own spinlock.
  };
  BufferClock(Layout& layout, const Descriptors& buffers, const Needs& needs);

  const Descriptors& descriptors;
  const uint32_t batch_size;
  const CounterId cas_retries;
  cpu::Atomic<uint32_t>* const highest_node;  // That any process has swept from.

  CounterId ticks() const { return ticks_; }
  uint32_t range_count() const { return range_count_; }
  ClockRange range(uint32_t index) const;
  StrategyControl& control(uint32_t index = 0) const {
    return records_.get<StrategyControl>(index);
  }
  // The record that holds the freelist and the sleeping bgwriter's number.
  uint32_t list_index() const { return list_index_; }
  StrategyControl& list() const { return control(list_index_); }

  // The strategy lock of a record.
  void lock(Client& client, uint32_t index = 0) const;
  bool try_lock(Client& client, uint32_t index) const;
  void unlock(Client& client, uint32_t index = 0) const;

  void count_allocation(Seeker& seeker, uint32_t index = 0) const {
    control(index).allocations.fetch_add(1);
    seeker.tally.allocations.add(1);
  }
  void count_allocation_locked(Seeker& seeker) const {
    // Relaxed: the strategy lock orders both.
    control().allocations.store(control().allocations.load(cpu::relaxed) + 1, cpu::relaxed);
    seeker.tally.allocations.add(1);
  }

  // The word is read exactly once, since another process may clear it at any moment. Waking the
  // bgwriter twice is harmless, and so is missing it, because its sleep is bounded. Hence relaxed.
  ProcNumber take_sleeping_bgwriter() const {
    const ProcNumber sleeper = list().sleeping_bgwriter.load(cpu::relaxed);
    if (sleeper != no_proc) list().sleeping_bgwriter.store(no_proc, cpu::relaxed);
    return sleeper;
  }
  static void wake(Client& client, ProcNumber sleeper) {
    if (sleeper != no_proc) set_latch(client, sleeper);
  }

  // With the strategy lock held. Relaxed: the lock orders both accesses.
  BufferId tick_locked() const {
    const uint32_t position = control().hand.load(cpu::relaxed);
    const bool wraps = position + 1 == descriptors.size();
    control().hand.store(wraps ? 0 : position + 1, cpu::relaxed);
    if (wraps) control().passes.set(control().passes.get() + 1);
    return position;
  }

  // Examines what `tick()` gives, until one is claimed or `count` in a row were pinned.
  template <bool locks_headers = true, typename Tick>
  Victim search(Seeker& seeker, uint32_t count, Tick tick) const {
    for (uint32_t tries_left = count; tries_left > 0;) {
      const BufferId buffer = tick();
      seeker.tally.ticks.add(1);
      seeker.client.count(ticks_);
      const Examined examined = locks_headers ? descriptors.examine(seeker.client, buffer)
                                              : descriptors.examine_unlocked(seeker.client, buffer);
      if (examined.outcome == Examined::Outcome::claimed) return {buffer, examined.state};
      tries_left = examined.outcome == Examined::Outcome::aged ? count : tries_left - 1;
    }
    return {};
  }

 private:
  bool uses_lwlock(uint32_t index) const { return lwlock_.size() > index; }

  Records records_;
  SpinLockField spinlock_;
  LwLocks lwlock_;
  uint32_t range_count_;
  uint32_t list_index_;
  CounterId ticks_;
};

// The time of a 32-bit division, which the first lockless patch paid on every tick.
constexpr Nanoseconds division_ns = 8;

}  // namespace shmlab
