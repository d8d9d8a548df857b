#include "client/workloads/pool/warm_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "shm/core/random.hpp"

namespace shmlab {
namespace {

class PrivateClock {
 public:
  explicit PrivateClock(uint32_t buffer_count)
      : capacity_(buffer_count), buckets_(std::bit_ceil(2 * size_t{buffer_count}), no_buffer) {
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
      return;
    }
    Slot loaded = {request.tag, no_buffer, 1, request.writes};
    auto buffer = static_cast<BufferId>(slots_.size());
    if (buffer < capacity_) {
      // Were all to start alike, passes that evict everything and nothing would alternate for long.
      loaded.usage_count = random_.below(2);
      slots_.emplace_back();
    } else {
      buffer = evict();
    }
    loaded.next = std::exchange(bucket(request.tag), buffer);
    slots_[buffer] = loaded;
  }

  BufferId evict() {
    constexpr uint32_t ahead = 32;
    while (true) {
      const BufferId buffer = hand_;
      if (++hand_ == capacity_) hand_ = 0;
      if (buffer + ahead < capacity_) __builtin_prefetch(&bucket(slots_[buffer + ahead].tag));
      if (slots_[buffer].usage_count-- > 0) continue;
      link_to(slots_[buffer].tag) = slots_[buffer].next;
      ++evictions_;
      return buffer;
    }
  }

  uint32_t capacity_;
  std::vector<BufferId> buckets_;
  std::vector<Slot> slots_;
  BufferId hand_ = 0;
  uint64_t evictions_ = 0;
  Random random_{0};
};

}  // namespace

std::vector<Resident> settled_contents(uint32_t buffer_count, const RequestSource& source) {
  // A pool that rarely misses would take for ever to turn over, and its sweep matters little.
  const uint64_t evictions_wanted = uint64_t{buffer_count} * 3 / 2;
  const uint64_t requests_max = uint64_t{buffer_count} * 24;
  const size_t batch = std::min<size_t>(buffer_count, 4096);
  PrivateClock clock(buffer_count);
  std::vector<PageRequest> requests;
  for (uint64_t played = 0; played < requests_max && clock.evictions() < evictions_wanted;) {
    for (requests.clear(); requests.size() < batch;) source(requests);
    clock.play(requests);
    played += requests.size();
  }
  return clock.contents();
}

}  // namespace shmlab
