// Numbers pages from 0, in order of first appearance.
#pragma once

#include <span>

#include "client/traces/page_key.hpp"
#include "config/descriptor.hpp"

namespace shmlab {

// An open-addressed table that takes keys in batches, so that it can fetch their slots ahead. One
// key at a time would wait for memory on most requests of a large trace.
class PageNumbers {
 public:
  static constexpr size_t bytes_per_page_min = 27;  // A slot, at the table's fullest.

  PageNumbers();

  uint64_t count() const { return count_; }
  void assign(std::span<const PageKey> keys, uint32_t* numbers);

 private:
  struct Slot {
    uint64_t low;
    uint32_t high;
    uint32_t number_plus_one;  // 0 in a free slot.
  };

  Slot* slots() const { return reinterpret_cast<Slot*>(table_.address()); }
  size_t capacity() const { return size_t{1} << capacity_bits_; }
  size_t room() const;
  void assign_within_room(std::span<const PageKey> keys, uint32_t* numbers);
  void grow();

  unsigned capacity_bits_ = 12;
  Mapping table_;
  uint64_t count_ = 0;
};

}  // namespace shmlab
