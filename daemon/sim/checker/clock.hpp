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
// The one whose turn comes after `thread`, going round.
constexpr ThreadId next_of(ThreadSet threads, ThreadId thread) {
  const ThreadSet later = threads & ~(2 * only(thread) - 1);
  return first_of(later != 0 ? later : threads);
}

struct alignas(16) Clock {
  static constexpr int32_t never = INT32_MAX;
  // The spare slot counts full fences, as if all seq_cst accesses were made by one more thread.
  static constexpr size_t total_order = threads_max;

  std::array<int32_t, threads_max + 1> epochs;

  int32_t& operator[](size_t slot) { return epochs[slot]; }
  int32_t operator[](size_t slot) const { return epochs[slot]; }

  void join(const Clock& other) {
    const Clock copy = other;  // Rules out overlap, so that the loop is vectorised.
    for (size_t slot = 0; slot < epochs.size(); ++slot) {
      epochs[slot] = std::max(epochs[slot], copy[slot]);
    }
  }

  bool reaches_any_of(const Clock& marks) const {
    int32_t reached = 0;
    for (size_t slot = 0; slot < epochs.size(); ++slot) reached |= marks[slot] <= epochs[slot];
    return reached != 0;
  }
};

}  // namespace shmlab::checker
