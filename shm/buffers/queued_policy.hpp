// Any `policy` but the clock, in the pool: its lock, and its part in hits, misses and drops.
//
// A miss takes the lock once. It claims a victim, and at once queues that buffer for the new page,
// since victims left at the old end would have to be passed over by every other miss. If the
// victim then cannot be evicted, put_back() undoes that.
#pragma once

#include <span>

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

class QueuedPolicy {
 public:
  // Null for the clock.
  static std::unique_ptr<const QueuedPolicy> lay_out(Layout& layout, const BufferClock& clock);
  QueuedPolicy(Layout& layout, const BufferClock& clock, uint32_t ghost_count);

  uint32_t usage_limit() const;

  // The caller has pinned the buffer, here and in put_back() and forget().
  void hit(Client& client, BufferId buffer, PageTag page) const;
  // Gives nothing if all that it tried are pinned. `own` is a victim that a ring has claimed.
  Victim place(Client& client, Arrival& arrival, Victim own = {}) const;
  void put_back(Client& client, const Arrival& arrival, BufferId buffer) const;
  void forget(Client& client, BufferId buffer) const;  // It holds no page any more.

  // For a bgwriter: the dirty buffers among the next `count` that eviction will reach in each
  // queue.
  std::vector<BufferId> dirty_ahead(Client& client, uint32_t count) const;

  // While no other process runs. The two requests keep the counts in the headers, but set no tag.
  void initialise() const { memory_.initialise(); }
  void prefetch(BufferId buffer) const {
    __builtin_prefetch(&memory_.descriptors[buffer]);
    __builtin_prefetch(&memory_.nodes[buffer]);
  }
  void hit_at_rest(BufferId buffer) const;
  BufferId miss_at_rest(Arrival arrival) const;
  uint32_t usage_at_rest(BufferId buffer) const;
  // These are in the first buffers. Unless such requests put them there, each arrives in turn, and
  // is hit as often as its usage count shows.
  void install(std::span<const Resident> residents) const;
  void check_at_rest(Violations& violations) const;

 private:
  std::optional<QueueId> hit_moves(QueueId from) const;
  Victim place(const PolicyQueues& queues, Arrival& arrival, Victim own) const;
  template <typename Step>
  void locked(Client& client, Step step) const;

  uint8_t strategy_;
  LwLocks lock_;
  QueueMemory memory_;
};

}  // namespace shmlab
