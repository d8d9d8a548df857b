// Numbers pages from 0, in order of first appearance.
#pragma once

#include <array>
#include <span>

#include "client/traces/page_key.hpp"
#include "config/base/descriptor.hpp"

namespace shmlab {

// An open-addressed table that takes keys in batches. Each key's slot is fetched while the next
// ones are being parsed; one key at a time would wait for memory on most requests of a large trace.
class PageNumbers {
 public:
  static constexpr size_t bytes_per_page_min = 27;  // A slot, at the table's fullest.
  static constexpr uint16_t batch_keys = 256;       // Their slots stay in the first-level cache.

  PageNumbers();

  uint64_t count() const { return count_; }
  size_t batch_count() const { return batch_count_; }

  // Gives true when the batch is full.
  bool add(PageKey key) {
    if (is_small(key)) {
      __builtin_prefetch(small_numbers() + key.low);
    } else {
      __builtin_prefetch(slots() + home_of(key.low));
      all_small_ = false;
    }
    batch_[batch_count_] = key;
    return ++batch_count_ == batch_keys;
  }
  void number_batch(uint32_t* numbers);  // Writes batch_count() numbers, and empties the batch.

 private:
  struct Slot {
    uint64_t low;
    uint32_t high;
    uint32_t number_plus_one;  // 0 in a free slot.

    bool differs_from(PageKey key) const { return ((low ^ key.low) | (high ^ key.high)) != 0; }
  };

  // Block numbers of up to 32 GB index a plain array instead, which is an eighth of the size.
  static constexpr size_t small_keys = size_t{1} << 22;
  static bool is_small(PageKey key) { return key.high == 0 && key.low < small_keys; }
  uint32_t* small_numbers() const { return reinterpret_cast<uint32_t*>(small_table_.address()); }
  uint32_t number_small(uint64_t key);

  Slot* slots() const { return reinterpret_cast<Slot*>(table_.address()); }
  size_t capacity() const { return size_t{1} << capacity_bits_; }
  // The top bits of a hash, so that a table and its double hold keys in the same order.
  size_t home_of(uint64_t low) const {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const uint64_t product = low * golden_ratio;
    return (product ^ (product >> 32)) * golden_ratio >> (64 - capacity_bits_);
  }
  void number_any(std::span<const PageKey> keys, uint32_t* numbers);
  void grow();

  // The 16-bit members are of a type that no store of a key can alias, so they stay in registers.
  uint16_t capacity_bits_ = 12;
  uint16_t batch_count_ = 0;
  bool all_small_ = true;  // Of this batch.
  Mapping small_table_;    // Each number plus one, or 0.
  Mapping table_;
  uint64_t count_ = 0;
  uint32_t used_slots_ = 0;
  std::array<PageKey, batch_keys> batch_;
};

}  // namespace shmlab
