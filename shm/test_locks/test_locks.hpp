// The locks of the `lock` and `spin` workloads, and the data that they guard. Writers raise two
// words, one before their work and one after it; readers only compare the two. A lock that lets
// anyone in beside a writer is thus caught without adding a shared write to the readers.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/locks/spinlock.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

namespace setting {

inline constexpr CountSetting locks({.name = "locks",
                                     .fallback = "1",
                                     .min = "1",
                                     .max = "65536",
                                     .help = "test locks; each operation picks one at random"});

inline constexpr CountSetting lines(
    {.name = "lines",
     .fallback = "1",
     .max = "256",
     .help = "cache lines touched while holding; with 0, two words beside the lock"});

}  // namespace setting

extern const Module test_lwlocks_module;
extern const Module test_spinlocks_module;

struct GuardedPair {
  cpu::Plain<uint64_t> first;
  cpu::Plain<uint64_t> second;
  SHMLAB_FIELDS(first, second)
};

// What a holder touches: a pair at the start of each of `lines` cache lines.
struct GuardedData {
  std::byte* start;
  uint32_t lines;

  [[gnu::always_inline]] void use(bool writing, Nanoseconds hold) const {
    const uint64_t before = pair(0).first.get();
    if (writing) pair(0).first.set(before + 1);
    for (uint32_t line = 1; line < lines; ++line) {
      GuardedPair& other = pair(line);
      const uint64_t seen = other.first.get();
      check(seen, other.second.get());
      if (!writing) continue;
      other.first.set(seen + 1);
      other.second.set(seen + 1);
    }
    cpu::compute(hold);
    check(before, pair(0).second.get());
    if (writing) pair(0).second.set(before + 1);
  }

  GuardedPair& pair(uint32_t line) const {
    return *reinterpret_cast<GuardedPair*>(start + line * cpu::line_bytes);
  }

 private:
  static void check(uint64_t first, uint64_t second) {
    if (first != second) [[unlikely]] {
      fail("mutual-exclusion", "a writer was inside the test lock: its two words read {} and {}",
           first, second);
    }
  }
};

template <typename Lock>
class TestLocks : public Part {
 public:
  TestLocks(Segment& segment, const std::string& region);

  Lock lock(uint32_t index) const { return lock_.of(locks_, index); }

  // With no lines asked for, the pair lies beside the lock.
  GuardedData data(uint32_t index, uint32_t lines) const {
    return {lines == 0 ? locks_.at(index) + beside_offset_ : data_.at(index), lines};
  }

  // Each client adds its count as it leaves, for the check that no update was lost.
  void add_writes(uint64_t count) const { writes_->fetch_add(count); }
  // Lets the check skip locks that no run has used, whose memory is then never touched.
  void note_used(uint32_t count) const { used_->set(std::max(used_->get(), count)); }

  void check_at_rest(Violations& violations) const override;

 private:
  LockField<Lock> lock_;
  size_t beside_offset_;
  Records locks_;
  Records data_;
  cpu::Atomic<uint64_t>* writes_;
  cpu::Observed<uint32_t>* used_;
};

struct TestLwLocks : TestLocks<LwLock> {
  explicit TestLwLocks(Segment& segment) : TestLocks(segment, "TestLwLock") {}
};

struct TestSpinLocks : TestLocks<SpinLock> {
  explicit TestSpinLocks(Segment& segment) : TestLocks(segment, "TestSpinLock") {}
};

}  // namespace shmlab
