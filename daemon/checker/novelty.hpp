// Tells a long operation from a livelock: the one keeps meeting data that it has not met before.
// Atomic words are left out, since a ticket counts up even while nothing gets done.
#pragma once

#include <xxhash.h>

#include <unordered_set>
#include <utility>

namespace shmlab::checker {

class Novelty {
 public:
  bool is_watching() const { return is_watching_; }

  void stop() {
    if (std::exchange(is_watching_, false)) seen_.clear();
  }

  void note(const void* shared, size_t bytes) {
    seen_.insert(XXH3_64bits_withSeed(shared, bytes, reinterpret_cast<uintptr_t>(shared)));
  }

  // Whether there was any since the last call. The first call starts the watch, and gives true.
  bool has_news(size_t word_count) {
    const size_t count = seen_.size() + word_count;
    const bool has_grown = std::exchange(count_, count) != count;
    return !std::exchange(is_watching_, true) || has_grown;
  }

 private:
  std::unordered_set<uint64_t> seen_;
  size_t count_ = 0;
  bool is_watching_ = false;
};

}  // namespace shmlab::checker
