#include "client/workloads/pool/warm_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "shm/core/random.hpp"

namespace shmlab {
namespace {

// Its victims are those of its own clock, or else of a policy's queues.
class PrivatePool {
 public:
  PrivatePool(uint32_t buffer_count, const QueuedPolicy* queued)
      : capacity_(buffer_count),
        queued_(queued),
        buckets_(std::bit_ceil(2 * size_t{buffer_count}), no_buffer) {
    slots_.reserve(buffer_count);
  }

  uint64_t evictions() const { return evictions_; }

  // Most of the time goes in cache misses, so each is started some requests ahead.
  void play(const std::vector<PageRequest>& requests) {
    constexpr size_t ahead = 12;
    for (size_t index = 0; index < requests.size(); ++index) {
      if (index + 2 * ahead < requests.size()) {
        __builtin_prefetch(&bucket(requests[index + 2 * ahead].tag));
        const BufferId first = bucket(requests[index + ahead].tag);
        if (first != no_buffer) __builtin_prefetch(&slots_[first]);
      }
      play(requests[index]);
    }
  }

  std::vector<Resident> contents() const {
    std::vector<Resident> residents;
    residents.reserve(slots_.size());
    for (size_t step = 0; step < slots_.size(); ++step) {
      const Slot& slot = slots_[(hand_ + step) % slots_.size()];
      residents.push_back({slot.tag, slot.usage_count, slot.dirty});
    }
    return residents;
  }

 private:
  struct Slot {
    PageTag tag;
    BufferId next;
    uint8_t usage_count;
    bool dirty;
  };

  BufferId& bucket(PageTag tag) { return buckets_[hash_of(tag) & (buckets_.size() - 1)]; }

  BufferId& link_to(PageTag tag) {
    BufferId* link = &bucket(tag);
    while (*link != no_buffer && slots_[*link].tag != tag) link = &slots_[*link].next;
    return *link;
  }

  void play(PageRequest request) {
    if (const BufferId found = link_to(request.tag); found != no_buffer) {
      Slot& slot = slots_[found];
      if (slot.usage_count < usage_count_max) ++slot.usage_count;
      slot.dirty |= request.writes;
      if (queued_ != nullptr) queued_->hit_at_rest(found);
      return;
    }
    Slot loaded = {request.tag, no_buffer, 1, request.writes};
    auto buffer = static_cast<BufferId>(slots_.size());
    const BufferId placed = queued_ != nullptr ? queued_->miss_at_rest(request.tag) : no_buffer;
    if (buffer < capacity_) {
      // Were all to start alike, passes that evict everything and nothing would alternate for long.
      loaded.usage_count = random_.below(2);
      slots_.emplace_back();
    } else {
      buffer = queued_ != nullptr ? placed : sweep();
      link_to(slots_[buffer].tag) = slots_[buffer].next;
      ++evictions_;
    }
    loaded.next = std::exchange(bucket(request.tag), buffer);
    slots_[buffer] = loaded;
  }

  BufferId sweep() {
    constexpr uint32_t ahead = 32;
    while (true) {
      const BufferId buffer = hand_;
      if (++hand_ == capacity_) hand_ = 0;
      if (buffer + ahead < capacity_) __builtin_prefetch(&bucket(slots_[buffer + ahead].tag));
      if (slots_[buffer].usage_count-- == 0) return buffer;
    }
  }

  uint32_t capacity_;
  const QueuedPolicy* queued_;
  std::vector<BufferId> buckets_;
  std::vector<Slot> slots_;
  BufferId hand_ = 0;
  uint64_t evictions_ = 0;
  Random random_{0};
};

// A pool that rarely misses would take for ever to turn over, and its policy matters little.
std::vector<Resident> settle(uint32_t buffer_count, const QueuedPolicy* queued, double turnovers,
                             const RequestSource& source) {
  constexpr uint64_t requests_per_eviction_max = 16;
  const auto evictions_wanted = static_cast<uint64_t>(turnovers * buffer_count);
  const uint64_t requests_max = std::max<uint64_t>(evictions_wanted, 1) * requests_per_eviction_max;
  const size_t batch = std::min<size_t>(buffer_count, 4096);
  PrivatePool pool(buffer_count, queued);
  std::vector<PageRequest> requests;
  for (uint64_t played = 0; played < requests_max && pool.evictions() < evictions_wanted;) {
    for (requests.clear(); requests.size() < batch;) source(requests);
    pool.play(requests);
    played += requests.size();
  }
  return pool.contents();
}

}  // namespace

std::vector<Resident> settled_contents(uint32_t buffer_count, const RequestSource& source) {
  return settle(buffer_count, nullptr, 1.5, source);
}

// Most misses pass through a short queue, so the rest of the pool turns over far more slowly.
std::vector<Resident> settle_queues(const BufferPool& pool, const RequestSource& source) {
  std::vector<Resident> residents = settle(pool.size(), pool.replacement.queued(), 12, source);
  for (BufferId buffer = 0; buffer < residents.size(); ++buffer) {
    residents[buffer].usage_count = usage_count(pool.descriptors[buffer].state.peek());
  }
  return residents;
}

}  // namespace shmlab
