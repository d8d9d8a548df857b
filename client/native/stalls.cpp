#include "client/native/stalls.hpp"

#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>

#include "shm/core/random.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {
namespace {

// A signal handler has nowhere else to look.
Stalls plan;
const cpu::Atomic<Phase>* run_phase;
Random gaps(0);
Nanoseconds due_at;

void set_timer(int64_t microseconds) {
  const itimerval timer = {.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// Counted from when the last should have ended, so that the timer's delays do not lower the rate.
void arm_after(Nanoseconds time) {
  // Any sooner, and the signal could arrive before the handler has returned, again and again.
  constexpr int64_t gap_us_min = 10;
  due_at = time + std::llround(std::min(-plan.mean_gap_ns * std::log(1 - gaps.unit()), 1e17));
  set_timer(std::max(gap_us_min, (due_at - cpu::now()) / microsecond));
}

void stall_now(int /*signal*/) {
  const int saved_errno = errno;
  plan.count->add(1);
  const Nanoseconds end = cpu::now() + plan.length;
  for (Phase phase = run_phase->peek(); phase != Phase::stopping; phase = run_phase->peek()) {
    const Nanoseconds left = end - cpu::now();
    if (left <= 0) {
      arm_after(due_at + plan.length);
      break;
    }
    run_phase->wait(phase, left);
  }
  errno = saved_errno;
}

}  // namespace

void start_stalls(const Stalls& stalls, const cpu::Atomic<Phase>& phase, uint64_t seed) {
  plan = stalls;
  run_phase = &phase;
  gaps = Random(seed);
  std::signal(SIGALRM, stall_now);
  arm_after(cpu::now());
}

void stop_stalls() { std::signal(SIGALRM, SIG_IGN); }

}  // namespace shmlab
