// The throughput test of Maxim Egorushkin's atomic_queue, rebuilt from a description: half of the
// threads push four-byte messages through one ring, and half pop them.
#include <map>

#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {
namespace {

enum class Guard : uint8_t { faa, cas, spinlock, mutex };

const std::map<std::string, Guard> benchmarks = {{"ring_faa", Guard::faa},
                                                 {"ring_cas", Guard::cas},
                                                 {"ring_spinlock", Guard::spinlock},
                                                 {"ring_mutex", Guard::mutex}};

constexpr uint64_t no_message = 0;
constexpr uint64_t last_message = 1;

class Ring {
 public:
  Ring(Rig& rig, Guard guard, uint32_t size)
      : rig_(rig), guard_(guard), size_(size), slots_(rig.allocate(size_t{4} * size)) {}

  // Pushes a message, or given none, pops and returns one.
  uint64_t pass(uint64_t message) {
    if (guard_ == Guard::faa) return use_slot(rig_.add(end_for(message), 1), message);
    while (true) {
      const auto passed = guard_ == Guard::cas ? try_by_cas(message) : try_under_lock(message);
      if (passed) return *passed;
      rig_.pause();
    }
  }

 private:
  Word end_for(uint64_t message) const { return message != no_message ? head_ : tail_; }

  bool has_room(uint64_t position, uint64_t message) {
    if (message == no_message) return static_cast<int64_t>(rig_.load(head_) - position) > 0;
    return static_cast<int64_t>(position - rig_.load(tail_)) < int64_t{size_};
  }

  // Sixteen successive slots lie in sixteen lines.
  Word slot(uint64_t position) const {
    const uint64_t index = position % size_;
    return {slots_ + 4 * (index / 256 * 256 + index % 16 * 16 + index / 16 % 16), 4};
  }

  uint64_t use_slot(uint64_t position, uint64_t message) {
    const Word word = slot(position);
    if (message != no_message) {
      while (rig_.cas(word, no_message, message) != no_message) rig_.await(word, no_message);
      return message;
    }
    while ((message = rig_.exchange(word, no_message)) == no_message) {
      rig_.poll(word, [](uint64_t value) { return value != no_message; });
    }
    return message;
  }

  std::optional<uint64_t> try_by_cas(uint64_t message) {
    const Word end = end_for(message);
    for (uint64_t position = rig_.load(end); has_room(position, message);) {
      const uint64_t found = rig_.cas(end, position, position + 1);
      if (std::exchange(position, found) == found) return use_slot(position, message);
    }
    return std::nullopt;
  }

  std::optional<uint64_t> try_under_lock(uint64_t message) {
    if (guard_ == Guard::mutex) mutex_.lock();
    while (guard_ == Guard::spinlock && rig_.add(spinlock_, 1) != 0) rig_.await(spinlock_, 0);
    std::optional<uint64_t> passed;
    if (const uint64_t position = rig_.load(end_for(message)); has_room(position, message)) {
      if (message != no_message) rig_.store(slot(position), message);
      passed = message != no_message ? message : rig_.load(slot(position));
      rig_.store(end_for(message), position + 1);
    }
    guard_ == Guard::mutex ? mutex_.unlock() : rig_.store(spinlock_, 0);
    return passed;
  }

  Rig& rig_;
  Guard guard_;
  uint32_t size_;
  std::byte* slots_;
  Word head_ = rig_.word();
  Word tail_ = rig_.word();
  Word spinlock_ = rig_.word(4);
  GlibcMutex mutex_{rig_};
};

}  // namespace

std::optional<Timing> atomic_queue(const Machine& machine, const Point& point, Effort effort) {
  const auto found = benchmarks.find(point.benchmark);
  const bool grouped = point.variant == "grouped";
  if (found == benchmarks.end() || (!grouped && point.variant != "interleaved") ||
      point.threads % 2 != 0 || point.threads > machine.cpu_count()) {
    return std::nullopt;
  }
  // The ring shrinks with the run, and so fills as soon as the real one.
  const uint32_t size = effort == Effort::fit ? 256 : 1024;
  const uint32_t pairs = point.threads / 2;
  const uint32_t messages_each = (effort == Effort::fit ? 8 : 16) * size / pairs;
  Rig rig(machine, point.threads);
  Ring ring(rig, found->second, size);
  for (uint32_t pair = 0; pair < pairs; ++pair) {
    rig.start(rig.linux_cpu(grouped ? pair : 2 * pair), [&] {
      for (uint32_t message = messages_each; message >= last_message; --message) ring.pass(message);
    });
    rig.start(rig.linux_cpu(grouped ? pairs + pair : 2 * pair + 1), [&] {
      while (ring.pass(no_message) != last_message) continue;
    });
  }
  return Timing{rig.run_to_end() / (messages_each * pairs), point.threads};
}

}  // namespace shmlab::accuracy
