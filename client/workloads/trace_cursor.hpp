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

  // PageTag::none at the end.
  PageTag next() {
    if (next_ == end_ && !take_stretch()) return PageTag::none;
    if (alone_ && next_ % batch == 0) prefetch_batch();
    return page_tag(relation_, requests_[next_++]);
  }

 private:
  static constexpr size_t stretch_max = 64;  // Keeps the counter's line out of the measurement.
  static constexpr size_t batch = 16;

  bool take_stretch() {
    const size_t stretch_count = (requests_.size() + stretch_ - 1) / stretch_;
    const uint64_t turn = position_.fetch_add(1, cpu::relaxed);  // Relaxed: it guards nothing.
    if (once_ && turn >= stretch_count) return false;
    next_ = turn % stretch_count * stretch_;
    end_ = std::min(next_ + stretch_, requests_.size());
    return true;
  }

  // Only for a lone client: among several it would change the contention that is being measured.
  // A lookup misses the cache up to four times in a row, so each step is started a batch earlier
  // than the next. In batches the misses overlap; between locked instructions they would not.
  [[gnu::noinline]] void prefetch_batch() {
    if (next_ + 5 * batch > end_) return;
    pool_.mapping.with_table([&](const auto& table) {
      const auto for_batch = [&](size_t lead, auto address_for) {
        for (const uint32_t page : requests_.subspan(next_ + lead * batch, batch)) {
          cpu::prefetch_for_write(address_for(PageKey(page_tag(relation_, page))));
        }
      };
      for_batch(1, [&](PageKey key) { return &pool_.descriptors[table.likely_buffer(key)]; });
      for_batch(2, [&](PageKey key) { return table.likely_entry_address(key); });
      for_batch(3, [&](PageKey key) { return table.first_entry_address(key); });
      for_batch(4, [&](PageKey key) { return table.bucket_address(key); });
      prefetch_victims(table);
    });
  }

  // The same for the entries that the next evictions will delete.
  void prefetch_victims(const auto& table) {
    const Descriptors& descriptors = pool_.descriptors;
    const BufferId hand = hand_.peek();
    const BufferId from = std::exchange(last_hand_, hand);
    if (hand - from > 8 * batch || hand + 12 * batch >= descriptors.size()) return;
    for (BufferId buffer = from; buffer < hand; ++buffer) {
      const auto key = [&](size_t lead) { return PageKey(descriptors[buffer + lead].tag.peek()); };
      cpu::prefetch_for_write(&descriptors[buffer + 12 * batch]);
      cpu::prefetch_for_write(table.bucket_address(key(8 * batch)));
      cpu::prefetch_for_write(table.first_entry_address(key(5 * batch)));
      cpu::prefetch_for_write(table.likely_entry_address(key(2 * batch)));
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
