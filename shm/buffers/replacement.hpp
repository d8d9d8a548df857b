// Finds a buffer to reuse, under any `policy`, `sweep`, `freelist` and `bgwriter` strategy.
#pragma once

#include "shm/buffers/freelist.hpp"
#include "shm/buffers/queued_policy.hpp"

namespace shmlab {

class Replacement {
 public:
  // What a bgwriter learns of one hand. Both only ever go up.
  struct Progress {
    uint64_t ticks;
    uint64_t allocations;
  };
  // The lengths between which the reclaimer keeps the freelist.
  struct Watermarks {
    int32_t low;
    int32_t high;
  };

  Replacement(Layout& layout, const Descriptors& descriptors, ProcNumber proc_count);

  CounterId allocations() const { return allocations_; }
  const BufferClock& clock() const { return clock_; }
  const Freelist& freelist() const { return freelist_; }
  const QueuedPolicy* queued() const { return queued_.get(); }  // Null under the clock.
  Watermarks watermarks() const { return watermarks_; }
  Seeker seeker(Client& client) const { return {client, tallies_[client.number()]}; }

  // PostgreSQL's StrategyGetBuffer. Gives nothing if every buffer is pinned.
  Victim allocate(Seeker& seeker, Arrival& arrival) const;
  // The sweep alone.
  Victim sweep(Seeker& seeker) const;
  void give_back(Client& client, BufferId buffer) const;

  // PostgreSQL's StrategySyncStart.
  Progress progress(Client& client, uint32_t range) const;
  // The next allocation sets this process's latch. no_proc withdraws the request.
  void wake_on_allocation(Client& client, ProcNumber sleeper) const;
  void announce_reclaimer(ProcNumber number) const { reclaimer_->store(number); }

  // The supervisor's. The buffers from `first_free` on are unused.
  void initialise(BufferId first_free) const;
  void check_at_rest(Violations& violations) const;
  void describe(Figures& figures) const;

 private:
  BufferClock::Needs needs(const Settings& settings, uint32_t buffer_count) const;
  Victim allocate_queued(Seeker& seeker, Arrival& arrival) const;
  uint64_t ticks_at_rest() const;

  uint8_t strategy_;
  bool has_reclaimer_;
  uint32_t hand_start_;
  BufferClock clock_;
  Freelist freelist_;
  std::unique_ptr<const QueuedPolicy> queued_;
  Watermarks watermarks_;
  cpu::Atomic<ProcNumber>* reclaimer_;
  Array<ClockTally> tallies_;
  CounterId allocations_;
};

}  // namespace shmlab
