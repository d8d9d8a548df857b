// A pool that only one process sees, and so needs no locks: for warming up, and for counting.
#pragma once

#include <span>
#include <vector>

#include "shm/buffers/queued_policy.hpp"
#include "shm/core/random.hpp"

namespace shmlab {

struct PageRequest {
  PageTag tag;
  bool writes = false;
};

class PrivatePool {
 public:
  // Its victims are those of its own clock, or else of these queues, which nobody else may use.
  PrivatePool(uint32_t buffer_count, const QueuedPolicy* queued);

  // Were the clock's first pages all to start alike, passes that evict everything and nothing would
  // alternate for long.
  bool staggers_first_pages = false;
  std::span<const BufferId> foreseen_victims;  // As in BufferUser.

  void play(std::span<const PageRequest> requests);

  uint64_t evictions() const { return evictions_; }
  uint64_t misses() const { return evictions_ + slots_.size(); }
  // In the order in which the hand will reach them, or else in that of their buffers.
  std::vector<Resident> contents() const;

 private:
  struct Slot {
    PageTag tag;
    BufferId next;
    uint8_t usage_count;
    bool dirty;
  };

  BufferId& bucket(PageTag tag) { return buckets_[hash_of(tag) & (buckets_.size() - 1)]; }
  BufferId& link_to(PageTag tag);
  void play(PageRequest request);
  BufferId choose_buffer(PageTag tag);

  uint32_t capacity_;
  const QueuedPolicy* queued_;
  std::vector<BufferId> buckets_;
  std::vector<Slot> slots_;
  BufferId hand_ = 0;
  uint64_t evictions_ = 0;
  Random random_{0};
};

}  // namespace shmlab
