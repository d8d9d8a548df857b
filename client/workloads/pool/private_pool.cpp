#include "client/workloads/pool/private_pool.hpp"

#include <bit>
#include <utility>

namespace shmlab {

PrivatePool::PrivatePool(uint32_t buffer_count, const QueuedPolicy* queued)
    : capacity_(buffer_count),
      queued_(queued),
      buckets_(std::bit_ceil(2 * size_t{buffer_count}), no_buffer) {
  slots_.reserve(buffer_count);
}

inline BufferId& PrivatePool::link_to(PageTag tag) {
  BufferId* link = &bucket(tag);
  while (*link != no_buffer && slots_[*link].tag != tag) link = &slots_[*link].next;
  return *link;
}

inline BufferId PrivatePool::choose_buffer(PageTag tag) {
  if (queued_ != nullptr) {
    return queued_->miss_at_rest(
        {tag, foreseen_victims.empty() ? no_buffer : foreseen_victims[misses()]});
  }
  if (slots_.size() < capacity_) return static_cast<BufferId>(slots_.size());
  constexpr uint32_t ahead = 32;
  while (true) {
    const BufferId buffer = hand_;
    if (++hand_ == capacity_) hand_ = 0;
    if (buffer + ahead < capacity_) __builtin_prefetch(&bucket(slots_[buffer + ahead].tag));
    if (slots_[buffer].usage_count-- == 0) return buffer;
  }
}

inline void PrivatePool::play(PageRequest request) {
  if (const BufferId found = link_to(request.tag); found != no_buffer) {
    Slot& slot = slots_[found];
    slot.usage_count += slot.usage_count < usage_count_max ? 1 : 0;
    slot.dirty |= request.writes;
    if (queued_ != nullptr) queued_->hit_at_rest(found);
    return;
  }
  Slot loaded = {request.tag, no_buffer, 1, request.writes};
  const BufferId buffer = choose_buffer(request.tag);
  if (buffer == slots_.size()) {
    if (staggers_first_pages) loaded.usage_count = random_.below(2);
    slots_.emplace_back();
  } else {
    link_to(slots_[buffer].tag) = slots_[buffer].next;
    ++evictions_;
  }
  loaded.next = std::exchange(bucket(request.tag), buffer);
  slots_[buffer] = loaded;
}

// Most of the time goes in cache misses, so each is started some requests ahead.
void PrivatePool::play(std::span<const PageRequest> requests) {
  constexpr size_t ahead = 12;
  for (size_t index = 0; index < requests.size(); ++index) {
    if (index + 2 * ahead < requests.size()) {
      __builtin_prefetch(&bucket(requests[index + 2 * ahead].tag));
      const BufferId first = bucket(requests[index + ahead].tag);
      __builtin_prefetch(slots_.data() + (first == no_buffer ? 0 : first));
      if (queued_ != nullptr && first != no_buffer) queued_->prefetch(first);
    }
    play(requests[index]);
  }
}

std::vector<Resident> PrivatePool::contents() const {
  std::vector<Resident> residents;
  residents.reserve(slots_.size());
  for (size_t step = 0; step < slots_.size(); ++step) {
    const auto buffer = static_cast<BufferId>((hand_ + step) % slots_.size());
    const Slot& slot = slots_[buffer];
    const uint32_t count = queued_ != nullptr ? queued_->usage_at_rest(buffer) : slot.usage_count;
    residents.push_back({slot.tag, static_cast<uint8_t>(count), slot.dirty});
  }
  return residents;
}

}  // namespace shmlab
