// A hash table from addresses to small numbers that is emptied in constant time, since a schedule
// may last less than a microsecond.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shmlab::checker {

using Index = uint32_t;
constexpr Index no_index = UINT32_MAX;

class AddressMap {
 public:
  void clear() {
    ++generation_;
    used_ = 0;
  }

  // A new key holds no_index. The reference lasts until the next call.
  Index& operator[](uintptr_t key) {
    Slot* slot = &find(key);
    if (slot->generation == generation_) return slot->value;
    if (++used_ > slots_.size() / 4) [[unlikely]] {
      grow();
      slot = &find(key);
    }
    *slot = {key, generation_, no_index};
    return slot->value;
  }

 private:
  struct Slot {
    uintptr_t key;
    uint32_t generation;
    Index value;
  };

  Slot& find(uintptr_t key) {
    for (size_t position = key * 0x9e3779b97f4a7c15 >> 36;; ++position) {
      Slot& slot = slots_[position & (slots_.size() - 1)];
      if (slot.generation != generation_ || slot.key == key) return slot;
    }
  }

  [[gnu::noinline]] void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.generation == generation_) find(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  uint32_t generation_ = 1;
  size_t used_ = 0;
};

}  // namespace shmlab::checker
