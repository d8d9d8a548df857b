// Two benchmarks of Meta's folly, SmallLocksBenchmark and SharedMutexTest, rebuilt from
// descriptions. Their threads are not pinned.
#include <map>
#include <numeric>

#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {
namespace {

// One lock of SmallLocksBenchmark, and the five counters that go with it.
class SmallLock {
 public:
  explicit SmallLock(Rig& rig) : rig_(rig) {
    for (Word& counter : counters_) counter = rig.word();
  }

  void std_mutex() {
    mutex_.lock();
    increment_all();
    mutex_.unlock();
  }

  void microspin() {
    constexpr uint32_t pauses_before_sleeping = 4000;
    for (uint32_t pauses = 0; rig_.exchange(byte_, 1) != 0;) {
      for (uint64_t held = 1; held != 0;) {
        if (pauses < pauses_before_sleeping) {
          pauses +=
              rig_.computer().spin_while_equal(byte_, held, pauses_before_sleeping - pauses, {});
        } else {
          rig_.computer().sleep_for(500 * microsecond, {});
          held = rig_.load(byte_);
        }
      }
    }
    increment_all();
    rig_.store(byte_, 0);
  }

  void fetch_add_5_lines() {
    for (const Word counter : counters_) rig_.add(counter, 1);
  }

  void fetch_xor() {
    for (uint64_t seen = rig_.load(counters_[0]), found;
         (found = rig_.cas(counters_[0], seen, seen ^ 1)) != seen;) {
      seen = found;
    }
  }

  void cas() { rig_.cas_add(counters_[0]); }

 private:
  // They lie in one array, in rising order.
  void increment_all() {
    for (size_t index = counters_.size(); index-- > 0;) rig_.increment(counters_[index]);
  }

  Rig& rig_;
  GlibcMutex mutex_{rig_};
  Word byte_ = rig_.word(1);
  std::array<Word, 5> counters_ = {};
};

const std::map<std::string, void (SmallLock::*)()> small_lock_variants = {
    {"std_mutex", &SmallLock::std_mutex},
    {"microspin", &SmallLock::microspin},
    {"fetch_add_5_lines", &SmallLock::fetch_add_5_lines},
    {"fetch_xor", &SmallLock::fetch_xor},
    {"cas", &SmallLock::cas},
};

std::optional<Timing> small_locks(const Machine& machine, const Point& point, Effort effort) {
  const auto found = small_lock_variants.find(point.variant);
  if (found == small_lock_variants.end()) return std::nullopt;
  const uint32_t threads = std::max(machine.cpu_count(), point.threads);
  const uint32_t rounds = effort == Effort::fit ? 30 : 300;
  // The published 600 ns were measured with every sibling busy.
  const Nanoseconds think =
      std::llround(595 / (machine.threads_per_core > 1 ? machine.sibling_slowdown : 1));
  Rig rig(machine, threads);
  std::deque<SmallLock> locks;
  while (locks.size() < threads / point.threads) locks.emplace_back(rig);
  // Where a thread lands has nothing to do with its number.
  std::vector<uint32_t> numbers(threads);
  std::iota(numbers.begin(), numbers.end(), 0);
  Random random(1);
  for (size_t left = threads; left > 0; --left) {
    std::swap(numbers[left - 1], numbers[random.below(left)]);
    rig.start(std::nullopt, [&, lock = &locks[numbers[left - 1] % locks.size()]] {
      for (uint32_t round = 0; round < rounds; ++round) {
        (lock->*found->second)();
        rig.work(think);
      }
    });
  }
  return Timing{rig.run_to_end() / rounds / threads, threads};
}

class RwSpin {
 public:
  explicit RwSpin(Rig& rig) : rig_(rig) {}

  void read() {
    retry([&] {
      if ((rig_.add(word_, reader) & writer) == 0) return true;
      rig_.add(word_, -reader);
      return false;
    });
    rig_.load(part_of(word_, 4, 4));
    rig_.add(word_, -reader);
  }

  void write() {
    retry([&] { return rig_.cas(word_, 0, writer) == 0; });
    rig_.increment(part_of(word_, 4, 4));
    rig_.update(word_, cpu::Update::bit_and, ~uint64_t{writer});
  }

 private:
  static constexpr int writer = 1;
  static constexpr int reader = 4;

  void retry(auto attempt) {
    for (uint32_t failures = 0; !attempt();) {
      if (++failures > 1000) rig_.yield();
    }
  }

  Rig& rig_;
  Word word_ = rig_.word(4);
};

std::optional<Timing> shared_mutex(const Machine& machine, const Point& point, Effort effort) {
  const bool writing = point.benchmark == "rw_all_write";
  const bool spinning = point.variant == "rwspin";
  if (!spinning && point.variant != "pthread_mutex") return std::nullopt;
  constexpr Nanoseconds random_number_ns = 4;
  const uint32_t ops_each = std::max((effort == Effort::fit ? 2000 : 20'000) / point.threads, 20U);
  Rig rig(machine, point.threads);
  RwSpin spin(rig);
  GlibcMutex mutex(rig);
  for (uint32_t thread = 0; thread < point.threads; ++thread) {
    rig.start(std::nullopt, [&] {
      for (uint32_t op = 0; op < ops_each; ++op) {
        if (writing) rig.work(random_number_ns);
        if (spinning) {
          writing ? spin.write() : spin.read();
          continue;
        }
        mutex.lock();
        writing ? rig.increment(mutex.beside()) : void(rig.load(mutex.beside()));
        mutex.unlock();
      }
    });
  }
  return Timing{rig.run_to_end() / (ops_each * point.threads), point.threads};
}

}  // namespace

std::optional<Timing> folly(const Machine& machine, const Point& point, Effort effort) {
  if (point.benchmark == "smalllocks_short") return small_locks(machine, point, effort);
  if (point.benchmark != "rw_reads" && point.benchmark != "rw_all_write") return std::nullopt;
  return shared_mutex(machine, point, effort);
}

}  // namespace shmlab::accuracy
