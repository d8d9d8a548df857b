// One client's share of a trace. Clients take short stretches of it in turn from one counter, so
// each request is made once and the order is nearly kept, however unevenly they are scheduled.
#pragma once

#include <span>
#include <utility>

#include "shm/buffers/pool.hpp"

namespace shmlab {

class TraceCursor {
 public:
  struct Sharing {
    uint32_t client_count;
    bool once;  // Otherwise the trace starts again when it ends.
  };

  TraceCursor(const BufferPool& pool, std::span<const uint32_t> requests, Relation relation,
              cpu::Atomic<uint64_t>& position, Sharing sharing)
      : pool_(pool),
        requests_(requests),
        relation_(relation),
        position_(position),
        hand_(pool.replacement.clock().control().hand),
        once_(sharing.once),
        alone_(sharing.client_count == 1),
        stretch_(alone_ ? requests.size()
                        : std::clamp<size_t>(requests.size() / sharing.client_count / 16, 1,
                                             stretch_max)) {}

  // The key of PageTag::none at the end.
  PageKey next() {
    if (next_ < prefetch_end_) return next_with_prefetch();
    if (next_ == end_ && !take_stretch()) return PageKey(PageTag::none);
    return key_at(next_++);
  }

 private:
  static constexpr size_t stretch_max = 64;  // Keeps the counter's line out of the measurement.
  static constexpr size_t lead = 3;          // In requests, as is the next.
  static constexpr size_t victim_interval = 32;

  PageKey key_at(size_t position) const {
    return PageKey(page_tag(relation_, requests_[position]));
  }
  PageKey& upcoming(size_t position) { return keys_[position % keys_.size()]; }

  [[gnu::noinline]] bool take_stretch() {
    const size_t stretch_count = (requests_.size() + stretch_ - 1) / stretch_;
    const uint64_t turn = position_.fetch_add(1, cpu::relaxed);  // Relaxed: it guards nothing.
    if (once_ && turn >= stretch_count) return false;
    next_ = turn % stretch_count * stretch_;
    end_ = std::min(next_ + stretch_, requests_.size());
    if (alone_ && end_ > keys_.size()) {
      prefetch_end_ = end_ - 3 * lead;
      for (size_t position = 0; position < keys_.size(); ++position) {
        upcoming(position) = key_at(position);
      }
    }
    return true;
  }

  // Only for a lone client: among several it would change the contention that is being measured.
  // A lookup misses the cache three times in a row, so each step starts `lead` requests before the
  // next. Spread out like this, they run while the request's own locked instructions wait.
  PageKey next_with_prefetch() {
    const size_t position = next_++;
    const PageKey farthest = key_at(position + 3 * lead);
    upcoming(position + 3 * lead) = farthest;
    pool_.mapping.with_table([&](const auto& table) {
      cpu::prefetch_for_write(table.bucket_address(farthest));
      cpu::prefetch_for_write(table.first_entry_address(upcoming(position + 2 * lead)));
      cpu::prefetch_for_write(&pool_.descriptors[table.likely_buffer(upcoming(position + lead))]);
      if (position % victim_interval == 0) prefetch_victims(table);
    });
    return upcoming(position);
  }

  // The same for the entries that the next evictions will delete: those of the buffers ahead of
  // the hand whose usage count is 0.
  [[gnu::noinline]] void prefetch_victims(const auto& table) {
    constexpr uint32_t ahead = 64;
    constexpr size_t victim_lead = 6;
    const Descriptors& descriptors = pool_.descriptors;
    const BufferId hand = hand_.peek();
    const BufferId from = std::exchange(last_hand_, hand);
    if (hand - from > 4 * ahead || uint64_t{hand} + 2 * ahead >= descriptors.size()) return;
    const auto victim = [&](size_t index) -> PageTag& { return victims_[index % victims_.size()]; };
    size_t count = victim_count_;
    for (BufferId buffer = from + ahead; buffer < hand + ahead; ++buffer) {
      cpu::prefetch_for_write(&descriptors[buffer + ahead / 2]);
      victim(count) = descriptors[buffer].tag.peek();
      count += usage_count(descriptors.peek_state(buffer)) == 0 ? 1 : 0;
    }
    for (size_t index = std::exchange(victim_count_, count); index < count; ++index) {
      cpu::prefetch_for_write(table.bucket_address(PageKey(victim(index))));
      cpu::prefetch_for_write(table.first_entry_address(PageKey(victim(index - victim_lead))));
      cpu::prefetch_for_write(table.likely_entry_address(PageKey(victim(index - 2 * victim_lead))));
    }
  }

  const BufferPool& pool_;
  std::span<const uint32_t> requests_;
  Relation relation_;
  cpu::Atomic<uint64_t>& position_;
  const cpu::Atomic<uint32_t>& hand_;
  std::array<PageKey, std::bit_ceil(4 * lead)> keys_;
  std::array<PageTag, 64> victims_ = {};
  size_t victim_count_ = 0;
  BufferId last_hand_ = 0;
  bool once_;
  bool alone_;
  size_t stretch_;
  size_t next_ = 0;
  size_t end_ = 0;
  size_t prefetch_end_ = 0;  // Before it, `keys_` holds the next requests.
};

}  // namespace shmlab
