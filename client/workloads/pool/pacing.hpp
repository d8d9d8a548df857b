// How far ahead of the clock hand a bgwriter cleans: the arithmetic of PostgreSQL's BgBufferSync.
// Positions are counted in ticks since the start, so passes need no separate books.
#pragma once

#include <algorithm>
#include <cstdint>

#include "config/base/units.hpp"

namespace shmlab {

class BgwriterPacing {
 public:
  struct Plan {
    uint64_t to_lap;    // Buffers between the cursor and the hand, going forwards.
    uint64_t reusable;  // Thought to lie between the hand and the cursor.
    uint64_t target;    // Reusable buffers wanted.
  };

  BgwriterPacing(uint32_t buffer_count, Nanoseconds delay)
      : buffer_count_(buffer_count),
        scan_min_(static_cast<uint64_t>(static_cast<double>(buffer_count) *
                                        static_cast<double>(delay) / whole_pool_time)) {}

  // `allocations` were made since the last plan.
  Plan plan(uint64_t hand, double allocations) {
    const uint64_t ticks = started_ && hand > hand_ ? hand - hand_ : 0;
    if (!started_ || cursor_ < hand || cursor_ > hand + buffer_count_) cursor_ = hand;
    started_ = true;
    hand_ = hand;
    const uint64_t lead = cursor_ - hand;

    if (ticks > 0 && allocations > 0) smooth(density_, static_cast<double>(ticks) / allocations);
    const auto reusable = static_cast<uint64_t>(static_cast<double>(lead) / density_);
    // Demand is followed up at once, but down slowly.
    smooth(allocations_, allocations);
    allocations_ = std::max(allocations_, allocations);
    const auto expected = static_cast<uint64_t>(allocations_ * multiplier);
    if (expected == 0) allocations_ = 0;
    return {buffer_count_ - lead, reusable, std::max(expected, reusable + scan_min_)};
  }

  uint32_t advance() { return static_cast<uint32_t>(cursor_++ % buffer_count_); }

  void learn(uint64_t scanned, uint64_t found) {
    if (found > 0) smooth(density_, static_cast<double>(scanned) / static_cast<double>(found));
  }

 private:
  static constexpr double multiplier = 2;                  // bgwriter_lru_multiplier
  static constexpr double whole_pool_time = 120 * second;  // To scan an idle pool once.

  static void smooth(double& value, double sample) { value += (sample - value) / 16; }

  uint64_t buffer_count_;
  uint64_t scan_min_;
  bool started_ = false;
  uint64_t hand_ = 0;
  uint64_t cursor_ = 0;
  double allocations_ = 0;
  double density_ = 10;  // Ticks for each reusable buffer.
};

}  // namespace shmlab
