// What the rebuilt microbenchmarks share: a modelled machine with some memory and bare threads.
#pragma once

#include "daemon/model/computer.hpp"

namespace shmlab::accuracy {

using sim::Word;

// One published figure, or a place for one.
struct Point {
  std::string source;
  std::string machine;
  std::string benchmark;
  std::string variant;
  uint32_t threads;
  std::optional<double> value;
  std::string unit;
};

// Runs are far shorter than the published ones. A fit's are shorter still.
enum class Effort : uint8_t { fit, report };

// What a benchmark gives: the time for each operation of the whole machine, and who shared it.
struct Timing {
  double ns_per_op;
  uint32_t threads;
};

class Rig {
 public:
  Rig(const Machine& machine, uint32_t threads_max);

  sim::Computer& computer() { return computer_; }
  uint32_t cpus() const { return computer_.hardware().cpus; }
  // As Linux numbers CPUs: every core once, then their siblings.
  uint32_t linux_cpu(uint32_t number) const;

  // Zeroed memory that starts a cache line, well away from any other.
  std::byte* allocate(size_t bytes);
  Word word(uint32_t bytes = 8) { return {allocate(bytes), bytes}; }

  void start(std::optional<uint32_t> cpu, std::function<void()> body);
  // Returns the time from the threads' start until the last has finished.
  double run_to_end();

  uint64_t load(Word word) { return computer_.load(word, cpu::relaxed, {}); }
  void store(Word word, uint64_t value) { computer_.store(word, value, cpu::release, {}); }
  void increment(Word word) { store(word, load(word) + 1); }
  uint64_t add(Word word, int64_t amount) { return update(word, cpu::Update::add, amount); }
  uint64_t exchange(Word word, uint64_t value) {
    return update(word, cpu::Update::exchange, value);
  }
  uint64_t update(Word word, cpu::Update kind, uint64_t operand) {
    return computer_.update(word, kind, operand, cpu::seq_cst, {});
  }
  // Returns the value found.
  uint64_t cas(Word word, uint64_t expected, uint64_t desired) {
    return computer_.compare_exchange(word, expected, desired, cpu::seq_cst, {});
  }
  // Loads once; each retry uses the value that the failed CAS found.
  void cas_add(Word word) {
    for (uint64_t seen = load(word), found; (found = cas(word, seen, seen + 1)) != seen;) {
      seen = found;
    }
  }

  template <typename Done>
  uint64_t poll(Word word, Done done, bool pausing = true) {
    uint64_t value = load(word);
    while (!done(value)) {
      computer_.poll(word, value, UINT32_MAX, pausing ? computer_.hardware().pause : 0);
    }
    return value;
  }
  void await(Word word, uint64_t wanted, bool pausing = true) {
    poll(
        word, [wanted](uint64_t value) { return value == wanted; }, pausing);
  }

  void pause() { computer_.pause({}); }
  void yield() { computer_.yield({}); }
  void work(Nanoseconds time) { computer_.compute(time); }
  void sleep_on(Word word, uint32_t expected) { computer_.wait(word, expected, cpu::forever, {}); }
  void wake_one(Word word) { computer_.wake(word, 1, {}); }

 private:
  Mapping memory_;
  size_t allocated_ = 0;
  sim::Computer computer_;
};

inline Word part_of(Word word, size_t offset, uint32_t bytes) {
  return {static_cast<std::byte*>(word.address) + offset, bytes};
}

// The default pthread mutex: a futex word, with its kind, owner and count of users beside it.
class GlibcMutex {
 public:
  explicit GlibcMutex(Rig& rig) : rig_(rig), state_{rig.allocate(44), 4} {}

  void lock(bool after_waiting = false);
  void unlock();
  Word beside() const { return field(10); }  // What is declared right after it.

 private:
  Word field(size_t number) const { return part_of(state_, 4 * number, 4); }

  Rig& rig_;
  Word state_;
};

// One for each source. They give nothing for a benchmark or variant that they do not know.
std::optional<Timing> lockhammer(const Machine& machine, const Point& point, Effort effort);
std::optional<Timing> downs(const Machine& machine, const Point& point, Effort effort);
std::optional<Timing> atomic_queue(const Machine& machine, const Point& point, Effort effort);
std::optional<Timing> folly(const Machine& machine, const Point& point, Effort effort);

// Whether waiting for the line, rather than the busy-waits, sets a measured lockhammer point.
bool lockhammer_is_contended(const Point& point);

}  // namespace shmlab::accuracy
