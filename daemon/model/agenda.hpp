// Virtual time, and the order of what is to come.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "config/base/units.hpp"

namespace shmlab::sim {

using Ticks = int64_t;
constexpr Ticks ticks_per_ns = 32;
constexpr Ticks never = (Ticks{1} << 52) - 1;  // 39 hours.

inline Ticks to_ticks(double ns) { return std::llround(ns * ticks_per_ns); }
constexpr Ticks ticks_of(Nanoseconds time) {
  return std::min(time, never / ticks_per_ns) * ticks_per_ns;
}
constexpr Nanoseconds nanoseconds_of(Ticks time) { return time / ticks_per_ns; }

// One time for each of a fixed set of slots. A tournament tree rather than a heap: an update has
// no branch to mispredict, and a slot's time can be changed in place. The lower slot wins a tie.
template <int slot_bits>
class Tournament {
 public:
  static constexpr int64_t unset = (int64_t{1} << (64 - slot_bits)) - 1;

  explicit Tournament(size_t slots) : leaves_(std::bit_ceil(slots)), keys_(2 * leaves_, ~0ULL) {}

  int64_t first_time() const { return static_cast<int64_t>(keys_[1] >> slot_bits); }
  uint32_t first_slot() const { return keys_[1] & ((1U << slot_bits) - 1); }
  int64_t time_of(uint32_t slot) const {
    return static_cast<int64_t>(keys_[leaves_ + slot] >> slot_bits);
  }

  void set(uint32_t slot, int64_t time) {
    uint64_t key = static_cast<uint64_t>(std::min(time, unset)) << slot_bits | slot;
    uint64_t* const keys = keys_.data();
    for (size_t node = leaves_ + slot; node > 1; node /= 2) {
      keys[node] = key;
      key = std::min(key, keys[node ^ 1]);
    }
    keys[1] = key;
  }
  void clear(uint32_t slot) { set(slot, unset); }

 private:
  size_t leaves_;
  std::vector<uint64_t> keys_;
};

// Each CPU has two slots, for its process and for its store buffer. Two more come before them.
using Agenda = Tournament<12>;
static_assert(Agenda::unset == never);

using Slot = uint32_t;
constexpr Slot supervisor_slot = 0;
constexpr Slot timer_slot = 1;
constexpr Slot process_slot(uint32_t cpu) { return 2 + 2 * cpu; }
constexpr Slot store_slot(uint32_t cpu) { return 3 + 2 * cpu; }
constexpr uint32_t cpu_of(Slot slot) { return slot / 2 - 1; }

}  // namespace shmlab::sim
