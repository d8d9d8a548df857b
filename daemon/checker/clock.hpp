// Vector clocks: how much of each thread's past is ordered before some event.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace shmlab::checker {

using ThreadId = uint8_t;
using ThreadSet = uint32_t;

constexpr size_t threads_max = 15;  // With one more slot, a clock is a cache line.
constexpr ThreadId no_thread = threads_max;

constexpr ThreadSet only(ThreadId thread) { return ThreadSet{1} << thread; }
constexpr ThreadId first_of(ThreadSet threads) {
  return static_cast<ThreadId>(std::countr_zero(threads));
}
constexpr bool is_single(uint32_t bits) { return bits != 0 && (bits & (bits - 1)) == 0; }
// The one whose turn comes after `thread`, going round.
constexpr ThreadId next_of(ThreadSet threads, ThreadId thread) {
  const ThreadSet later = threads & ~(2 * only(thread) - 1);
  return first_of(later != 0 ? later : threads);
}

// A float, exact up to 2^24, because every x86-64 has a vector maximum for floats but not for ints.
using Epoch = float;

struct Clock {
  static constexpr Epoch never = 0x1p30;
  // The spare slot counts full fences, as if all seq_cst accesses were made by one more thread.
  static constexpr size_t total_order = threads_max;

  using Lanes [[gnu::vector_size(16)]] = Epoch;
  std::array<Lanes, 4> lanes;

  // As marks, it is reached by no clock.
  static constexpr Clock unseen() {
    constexpr Lanes none = {never, never, never, never};
    return {{none, none, none, none}};
  }

  Epoch& operator[](size_t slot) { return reinterpret_cast<Epoch*>(lanes.data())[slot]; }
  Epoch operator[](size_t slot) const { return reinterpret_cast<const Epoch*>(lanes.data())[slot]; }

  void join(const Clock& other) {
#pragma GCC unroll 4
    for (size_t index = 0; index < lanes.size(); ++index) {
      const Lanes own = lanes[index];
      const Lanes theirs = other.lanes[index];
      lanes[index] = own > theirs ? own : theirs;
    }
  }

  bool reaches_any_of(const Clock& marks) const {
    const auto reached = (marks.lanes[0] <= lanes[0]) | (marks.lanes[1] <= lanes[1]) |
                         (marks.lanes[2] <= lanes[2]) | (marks.lanes[3] <= lanes[3]);
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(reached);
    return (halves[0] | halves[1]) != 0;
  }
};

}  // namespace shmlab::checker
