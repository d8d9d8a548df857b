#include "shm/cpu/native.hpp"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ctime>

#include "config/base/errors.hpp"

namespace shmlab::cpu::native {
namespace {

timespec to_timespec(Nanoseconds time) { return {time / second, time % second}; }

// Each step waits for the one before, so the loop's speed follows the CPU's clock and little else.
// The chain runs on from call to call, or the CPU would overlap short calls.
[[gnu::noinline]] void run_steps(int64_t steps) {
  static uint64_t chain = 1;
  uint64_t value = chain;
  for (int64_t step = 0; step < steps; ++step) {
    value *= value;
    asm volatile("" : "+r"(value) : : "memory");
  }
  chain = value;
}

struct Reading {
  uint64_t ticks;
  Nanoseconds time;
};

// Both clocks at one instant: the tightest of a few tries, in case one is interrupted.
Reading read_both_clocks() {
  Reading best = {};
  uint64_t best_gap = UINT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    timespec time = {};
    const uint64_t before = ticks();
    clock_gettime(CLOCK_MONOTONIC, &time);
    const uint64_t gap = ticks() - before;
    if (gap >= best_gap) continue;
    best = {before + gap / 2, time.tv_sec * second + time.tv_nsec};
    best_gap = gap;
  }
  return best;
}

// The median, so that neither an interruption nor a moment of boost sets the scale.
template <typename Work>
double typical_ticks(Work work) {
  std::array<uint64_t, 41> samples = {};
  for (uint64_t& sample : samples) {
    const uint64_t before = ticks();
    work();
    sample = ticks() - before;
  }
  std::ranges::sort(samples);
  return static_cast<double>(samples[samples.size() / 2]);
}

}  // namespace

Calibration calibrate() {
  constexpr int64_t steps = 40'000;  // About 40 us: short enough to miss most interrupts.
  constexpr int readings = 64;       // Averaged, because some counters move in coarse steps.
  const Reading start = read_both_clocks();
  const double step_ticks = typical_ticks([] { run_steps(steps); }) / steps;
  const double reading_ticks = typical_ticks([] {
                                 for (int i = 0; i < readings; ++i) exact_now();
                               }) /
                               readings;
  const Reading end = read_both_clocks();
  const double ns_per_tick =
      static_cast<double>(end.time - start.time) / static_cast<double>(end.ticks - start.ticks);
  return {.tick_origin = start.ticks,
          .ns_per_tick = ns_per_tick,
          .steps_per_ns = 1 / (step_ticks * ns_per_tick),
          .clock_cost = static_cast<Nanoseconds>(reading_ticks * ns_per_tick)};
}

[[gnu::noinline]] Nanoseconds exact_now() {
  drain_pipeline();
  const Nanoseconds time = now();
  drain_pipeline();
  return time;
}

void compute(Nanoseconds time) {
  run_steps(static_cast<int64_t>(static_cast<double>(time) * calibration.steps_per_ns));
}

// A refusal here is left for heavy_fence() to report: most runs never need one.
void register_for_heavy_fences() {
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0);
}

void heavy_fence(Site /*site*/) {
  checked(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0), "call membarrier");
}

// No FUTEX_PRIVATE_FLAG: the sleeper and the waker are different processes.
WaitResult wait(const uint32_t* word, uint32_t expected, Nanoseconds timeout, Site /*site*/) {
  const timespec limit = to_timespec(std::max<Nanoseconds>(timeout, 0));
  const long result =
      syscall(SYS_futex, word, FUTEX_WAIT, expected, timeout == forever ? nullptr : &limit);
  return result < 0 && errno == ETIMEDOUT ? WaitResult::timed_out : WaitResult::woken;
}

uint32_t wake(uint32_t* word, uint32_t count, Site /*site*/) {
  return static_cast<uint32_t>(std::max(0L, syscall(SYS_futex, word, FUTEX_WAKE, count)));
}

void yield(Site /*site*/) { sched_yield(); }

void sleep_for(Nanoseconds time, Site /*site*/) {
  timespec left = to_timespec(time);
  while (time > 0 && nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

// On AArch64 getcpu is a system call, while sched_getcpu reads a word that the kernel keeps
// current.
uint32_t current_node() {
  thread_local unsigned cpu = UINT_MAX;
  thread_local unsigned node = 0;
  if (static_cast<unsigned>(sched_getcpu()) != cpu) getcpu(&cpu, &node);
  return node;
}

}  // namespace shmlab::cpu::native
