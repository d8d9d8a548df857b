// One client's share of a trace. Clients take short stretches of it in turn from one counter, so
// each request is made once and the order is nearly kept, however unevenly they are scheduled.
#pragma once

#include <span>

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

  // PageTag::none at the end.
  PageTag next() {
    if (next_ == end_ && !take_stretch()) return PageTag::none;
    if (alone_) prefetch();
    return tag_at(next_++);
  }

 private:
  static constexpr size_t stretch_max = 64;  // Keeps the counter's line out of the measurement.
  static constexpr size_t ahead = 8;

  PageTag tag_at(size_t index) const { return page_tag(relation_, requests_[index]); }

  bool take_stretch() {
    const size_t stretch_count = (requests_.size() + stretch_ - 1) / stretch_;
    const uint64_t turn = position_.fetch_add(1, cpu::relaxed);  // Relaxed: it guards nothing.
    if (once_ && turn >= stretch_count) return false;
    next_ = turn % stretch_count * stretch_;
    end_ = std::min(next_ + stretch_, requests_.size());
    return true;
  }

  // Only for a lone client: among several it would change the contention that is being measured.
  // A lookup misses the cache three times in a row, so each step is started further ahead.
  void prefetch() {
    if (next_ + 3 * ahead >= end_) return;
    pool_.mapping.with_table([&](const auto& table) {
      cpu::prefetch(table.bucket_address(PageKey(tag_at(next_ + 3 * ahead))));
      cpu::prefetch(table.first_entry_address(PageKey(tag_at(next_ + 2 * ahead))));
      cpu::prefetch(&pool_.descriptors[table.guess(PageKey(tag_at(next_ + ahead)))]);
      if (next_ % ahead == 0) prefetch_victims(table);
    });
  }

  // The same for the entries that the next evictions will delete.
  void prefetch_victims(const auto& table) {
    const Descriptors& descriptors = pool_.descriptors;
    const BufferId hand = hand_.peek();
    if (hand < last_hand_ || hand > last_hand_ + 4 * ahead) last_hand_ = hand;
    for (; last_hand_ < hand && last_hand_ + 8 * ahead < descriptors.size(); ++last_hand_) {
      const auto key = [&](size_t lead) {
        return PageKey(descriptors[last_hand_ + lead].tag.peek());
      };
      cpu::prefetch(&descriptors[last_hand_ + 8 * ahead]);
      cpu::prefetch(table.bucket_address(key(5 * ahead)));
      cpu::prefetch(table.first_entry_address(key(2 * ahead)));
    }
  }

  const BufferPool& pool_;
  std::span<const uint32_t> requests_;
  Relation relation_;
  cpu::Atomic<uint64_t>& position_;
  const cpu::Atomic<uint32_t>& hand_;
  BufferId last_hand_ = 0;
  bool once_;
  bool alone_;
  size_t stretch_;
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace shmlab
