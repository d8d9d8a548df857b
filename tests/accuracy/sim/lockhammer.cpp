// Arm's lockhammer (github.com/ARM-software/synchronization-benchmarks), rebuilt from a description
// of its loops: each thread does a fixed number of rounds of acquire, hold, release and think.
#include <cstdio>
#include <map>

#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {
namespace {

// Both follow from the published `empty` runs: 60 us over 5000 rounds, and the loop's two calls.
constexpr double start_up_ns_per_round = 12;
constexpr Nanoseconds call_ns = 3;

struct Thread {
  Rig& rig;
  Word word;
  std::byte* nodes;
  uint32_t number;
};

void nothing(const Thread& /*thread*/) {}

template <int amount>
void add(const Thread& thread) {
  thread.rig.add(thread.word, amount);
}

template <int amount>
void add_by_cas(const Thread& thread) {
  while (true) {
    const uint64_t seen = thread.rig.load(thread.word);
    if (thread.rig.cas(thread.word, seen, static_cast<uint32_t>(seen + amount)) == seen) return;
  }
}

void read_lock(const Thread& thread) {
  thread.rig.load(thread.word);
  add_by_cas<-1>(thread);
}

void swap_lock(const Thread& thread) {
  while (thread.rig.exchange(thread.word, 1) != 0) continue;
}
void swap_unlock(const Thread& thread) { thread.rig.store(thread.word, 0); }

void ticket_lock(const Thread& thread) {
  const uint64_t seen = thread.rig.add(thread.word, 1 << 16);
  if (seen >> 16 != (seen & 0xffff)) thread.rig.await(part_of(thread.word, 0, 2), seen >> 16);
}
void ticket_unlock(const Thread& thread) { thread.rig.increment(part_of(thread.word, 0, 2)); }

// Linux's qspinlock: a locked byte, a pending byte, and the number of the last waiter.
constexpr uint64_t locked = 1;
constexpr uint64_t pending = 1 << 8;

Word next_of(const Thread& thread, uint64_t tail) { return {thread.nodes + 64 * (tail - 1), 8}; }
Word turn_of(const Thread& thread, uint64_t tail) { return part_of(next_of(thread, tail), 8, 4); }

bool lock_as_first_waiter(const Thread& thread, uint64_t seen) {
  Rig& rig = thread.rig;
  if (seen == pending) seen = rig.poll(thread.word, [](uint64_t word) { return word != pending; });
  while (seen <= locked) {
    const uint64_t found = rig.cas(thread.word, seen, seen == locked ? locked | pending : locked);
    if (std::exchange(seen, found) != found) continue;
    if (found == 0) return true;
    rig.poll(thread.word, [](uint64_t word) { return (word & 0xff) == 0; });
    rig.store(part_of(thread.word, 0, 2), locked);
    return true;
  }
  return false;
}

void lock_through_queue(const Thread& thread) {
  Rig& rig = thread.rig;
  const uint64_t self = thread.number + 1;
  rig.store(turn_of(thread, self), 0);
  rig.store(next_of(thread, self), 0);
  if (rig.load(thread.word) == 0 && rig.cas(thread.word, 0, locked) == 0) return;
  uint64_t next = 0;
  if (const uint64_t before = rig.exchange(part_of(thread.word, 2, 2), self); before != 0) {
    rig.store(next_of(thread, before), self);
    rig.await(turn_of(thread, self), 1);
    next = rig.load(next_of(thread, self));
  }
  const uint64_t seen = rig.poll(thread.word, [](uint64_t word) { return (word & 0xffff) == 0; });
  if (seen >> 16 == self && rig.cas(thread.word, seen, locked) == seen) return;
  rig.store(part_of(thread.word, 0, 1), locked);
  if (next == 0) next = rig.poll(next_of(thread, self), [](uint64_t word) { return word != 0; });
  rig.store(turn_of(thread, next), 1);
}

void queued_lock(const Thread& thread) {
  const uint64_t seen = thread.rig.cas(thread.word, 0, locked);
  if (seen != 0 && !lock_as_first_waiter(thread, seen)) lock_through_queue(thread);
}
void queued_unlock(const Thread& thread) { thread.rig.store(part_of(thread.word, 0, 1), 0); }

struct Benchmark {
  void (*acquire)(const Thread&);
  void (*release)(const Thread&);
};

const std::map<std::string, Benchmark> benchmarks = {
    {"empty", {nothing, nothing}},
    {"incdec_refcount", {add<1>, add<-1>}},
    {"cas_lockref", {add_by_cas<1>, add_by_cas<-1>}},
    {"cas_rw_lock", {read_lock, add<1>}},
    {"swap_mutex", {swap_lock, swap_unlock}},
    {"ticket_spinlock", {ticket_lock, ticket_unlock}},
    {"queued_spinlock", {queued_lock, queued_unlock}},
};

struct Waits {
  unsigned hold = 0;
  unsigned think = 0;
};

std::optional<Waits> waits_of(const Point& point) {
  Waits waits;
  char rest = 0;
  if (std::sscanf(point.variant.c_str(), "hold%5u_think%5u%c", &waits.hold, &waits.think, &rest) !=
          2 ||
      point.variant.find('-') != std::string::npos) {
    return std::nullopt;
  }
  return waits;
}

}  // namespace

bool lockhammer_is_contended(const Point& point) {
  const Waits waits = waits_of(point).value_or(Waits{});
  return point.benchmark != "empty" &&
         point.value.value_or(0) * point.threads >= 1.5 * (waits.hold + waits.think);
}

std::optional<Timing> lockhammer(const Machine& machine, const Point& point, Effort effort) {
  const auto found = benchmarks.find(point.benchmark);
  const std::optional<Waits> waits = waits_of(point);
  if (found == benchmarks.end() || !waits || point.threads > machine.cpu_count()) return {};
  const uint32_t rounds = effort == Effort::fit ? std::max(20U, 600 / point.threads)
                                                : std::max(60U, 3000 / point.threads);
  Rig rig(machine, point.threads);
  const Word word = rig.word(4);
  std::byte* const nodes = rig.allocate(size_t{64} * (point.threads + 1));
  Random random(1);
  for (uint32_t number = 0; number < point.threads; ++number) {
    rig.start(number, [&, number, benchmark = found->second] {
      // Were all to start at one instant, a fair lock would pass from sibling to sibling for ever.
      rig.work(random.below(4 * point.threads));
      const Thread thread = {rig, word, nodes, number};
      for (uint32_t round = 0; round < rounds; ++round) {
        benchmark.acquire(thread);
        rig.work(call_ns + waits->hold);
        benchmark.release(thread);
        rig.work(call_ns + waits->think);
      }
    });
  }
  return Timing{(rig.run_to_end() / rounds + start_up_ns_per_round) / point.threads, point.threads};
}

}  // namespace shmlab::accuracy
