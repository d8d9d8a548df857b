// Travis Downs's "A Concurrency Cost Hierarchy" (2020), rebuilt from a description of its loops:
// every thread increments one counter, with no time to think.
#include <map>

#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {
namespace {

// A lock that is handed straight to the longest waiter, asleep on a condition variable of its own.
class FifoLock {
 public:
  FifoLock(Rig& rig, uint32_t threads) : rig_(rig), mutex_(rig), held_(rig.word()) {
    for (uint32_t thread = 0; thread < threads; ++thread) signals_.push_back(rig.word(4));
  }

  void lock(uint32_t thread) {
    mutex_.lock();
    const bool must_wait = rig_.load(held_) != 0;
    rig_.store(held_, 1);
    if (must_wait) {
      waiters_.push_back(thread);
      rig_.exchange(signals_[thread], 0);
      mutex_.unlock();
      while (rig_.load(signals_[thread]) == 0) rig_.sleep_on(signals_[thread], 0);
      mutex_.lock(true);
      waiters_.pop_front();
      rig_.store(held_, 1);
    }
    mutex_.unlock();
  }

  void unlock() {
    mutex_.lock();
    rig_.load(held_);
    if (waiters_.empty()) {
      rig_.store(held_, 0);
    } else {
      rig_.exchange(signals_[waiters_.front()], 1);
      rig_.wake_one(signals_[waiters_.front()]);
    }
    mutex_.unlock();
  }

 private:
  Rig& rig_;
  GlibcMutex mutex_;
  Word held_;  // Also stands for the line that holds the list.
  std::vector<Word> signals_;
  std::deque<uint32_t> waiters_;
};

class Counter {
 public:
  Counter(Rig& rig, uint32_t threads)
      : rig_(rig), mutex_(rig), fifo_(rig, threads), slot_of_(threads) {
    for (Word& slot : slots_) slot = rig.word();
  }

  void atomic_add(uint32_t /*thread*/) { rig_.add(count_, 1); }
  void cas_add(uint32_t /*thread*/) { rig_.cas_add(count_); }

  void cas_multi(uint32_t thread) {
    for (uint32_t& slot = slot_of_[thread];; slot = (slot + 1) % slots_.size()) {
      const uint64_t seen = rig_.load(slots_[slot]);
      if (rig_.cas(slots_[slot], seen, seen + 1) == seen) return;
    }
  }

  void mutex_add(uint32_t /*thread*/) {
    mutex_.lock();
    rig_.increment(count_);
    mutex_.unlock();
  }

  void mutex3(uint32_t /*thread*/) {
    uint64_t seen = rig_.cas(lock_, 0, 1);
    if (seen == 1) seen = rig_.exchange(lock_, 2);
    for (; seen != 0; seen = rig_.exchange(lock_, 2)) rig_.sleep_on(lock_, 2);
    rig_.increment(count_);
    if (rig_.add(lock_, -1) == 1) return;
    rig_.store(lock_, 0);
    rig_.wake_one(lock_);
  }

  template <bool pausing>
  void spin(uint32_t /*thread*/) {
    do {
      rig_.await(lock_, 0, pausing);
    } while (rig_.exchange(lock_, 1) != 0);
    rig_.increment(count_);
    rig_.store(lock_, 0);
  }

  template <bool yielding>
  void ticket(uint32_t /*thread*/) {
    const Word serving = part_of(lock_, 8, 4);
    const uint64_t turn = rig_.add(lock_, 1);
    if (!yielding) rig_.await(serving, turn, false);
    while (yielding && rig_.load(serving) != turn) rig_.yield();
    rig_.increment(count_);
    rig_.increment(serving);
  }

  void queued_fifo(uint32_t thread) {
    fifo_.lock(thread);
    rig_.increment(count_);
    fifo_.unlock();
  }

 private:
  Rig& rig_;
  Word lock_ = rig_.word(4);
  Word count_ = rig_.word();
  GlibcMutex mutex_;
  FifoLock fifo_;
  std::array<Word, 64> slots_ = {};
  std::vector<uint32_t> slot_of_;
};

const std::map<std::string, void (Counter::*)(uint32_t)> benchmarks = {
    {"atomic_add", &Counter::atomic_add},
    {"cas_add", &Counter::cas_add},
    {"cas_multi", &Counter::cas_multi},
    {"mutex_add", &Counter::mutex_add},
    {"mutex3", &Counter::mutex3},
    {"pure_spin", &Counter::spin<false>},
    {"pause_spin", &Counter::spin<true>},
    {"ticket_spin", &Counter::ticket<false>},
    {"ticket_yield", &Counter::ticket<true>},
    {"queued_fifo", &Counter::queued_fifo},
};

}  // namespace

std::optional<Timing> downs(const Machine& machine, const Point& point, Effort effort) {
  const auto found = benchmarks.find(point.benchmark);
  if (found == benchmarks.end()) return std::nullopt;
  Rig rig(machine, point.threads);
  Counter counter(rig, point.threads);
  uint64_t ops = 0;
  for (uint32_t thread = 0; thread < point.threads; ++thread) {
    rig.start(rig.linux_cpu(thread), [&, thread, operation = found->second] {
      for (;; ++ops) (counter.*operation)(thread);
    });
  }
  // With more threads than CPUs, the run must span several time slices.
  const bool crowded = point.threads > rig.cpus();
  const uint64_t accesses = crowded ? 8'000'000 : effort == Effort::fit ? 25'000 : 250'000;
  sim::Computer& computer = rig.computer();
  computer.run(millisecond, crowded ? 0 : accesses / 5);
  const Nanoseconds began = computer.now();
  ops = 0;
  computer.run(began + (crowded ? 500 : 10) * millisecond, computer.accesses() + accesses);
  const auto time = static_cast<double>(computer.now() - began);
  return Timing{time / static_cast<double>(std::max<uint64_t>(ops, 1)), point.threads};
}

}  // namespace shmlab::accuracy
