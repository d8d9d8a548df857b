// The state of a schedule between two turns, reduced to what can still matter, and the set of the
// states from which every schedule has been tried.
#pragma once

#include <xxhash.h>

#include <atomic>
#include <span>
#include <vector>

#include "config/base/descriptor.hpp"
#include "daemon/checker/clock.hpp"

namespace shmlab::checker {

using StateKey = XXH128_hash_t;

// Clocks differ between schedules even where all that follows from them is the same. So a state
// does not list them. For each access that some thread does not yet know of, it says which do.
class State {
 public:
  void clear() {
    words_.clear();
    clocks_.clear();
    thread_count_ = 0;
  }

  void add(std::initializer_list<uint64_t> words) { words_.insert(words_.end(), words); }
  void add_bytes(std::span<const std::byte> bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    add({hash.low64, hash.high64});
  }

  // First come the clocks of the unfinished threads, then all that a thread may yet acquire.
  void add_thread(const Clock& clock) {
    add_clock(clock);
    ++thread_count_;
  }
  void add_clock(const Clock& clock) { clocks_.push_back(clock); }

  // `marks` holds the moments at which threads made the access.
  bool is_known_to_all(const Clock& marks) const {
    return std::ranges::all_of(std::span(clocks_).first(thread_count_),
                               [&](const Clock& clock) { return clock.reaches_any_of(marks); });
  }
  uint64_t who_knows(const Clock& marks) const {
    uint64_t knowers = 0;
    for (size_t index = 0; index < clocks_.size(); ++index) {
      if (index % 64 == 63) knowers = XXH3_64bits(&knowers, sizeof(knowers));
      knowers ^= uint64_t{clocks_[index].reaches_any_of(marks)} << index % 64;
    }
    return knowers;
  }

  StateKey key() const { return XXH3_128bits(words_.data(), words_.size() * sizeof(uint64_t)); }

 private:
  std::vector<uint64_t> words_;
  std::vector<Clock> clocks_;
  size_t thread_count_ = 0;
};

// Shared with forked copies. When it is full it forgets some states, which costs only time.
class FinishedStates {
 public:
  bool contains(StateKey key) const {
    return std::ranges::any_of(bucket_of(key), [&](const Slot& slot) {
      return slot.low == key.low64 && slot.high == key.high64;
    });
  }

  void insert(StateKey key) {
    Bucket& bucket = bucket_of(key);
    auto* slot = std::ranges::find(bucket, 0, [](const Slot& each) { return each.low.load(); });
    if (slot == bucket.end()) slot = &bucket[key.high64 % bucket.size()];
    slot->low = key.low64;
    slot->high = key.high64;
  }

 private:
  struct Slot {
    std::atomic<uint64_t> low;
    std::atomic<uint64_t> high;
  };
  using Bucket = std::array<Slot, 8>;
  static constexpr size_t bucket_count = size_t{1} << 20;  // 128MB.

  Bucket& bucket_of(StateKey key) const {
    return reinterpret_cast<Bucket*>(memory_.bytes().data())[key.low64 % bucket_count];
  }

  Mapping memory_{bucket_count * sizeof(Bucket), PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1};
};

}  // namespace shmlab::checker
