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
Nanoseconds stall_time;
double mean_gap_us;
Random gaps(0);

void set_timer(int64_t microseconds) {
  const itimerval timer = {.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void arm() {
  // Any sooner, and the signal could arrive before the handler has returned, again and again.
  constexpr int64_t gap_us_min = 10;
  set_timer(std::max<int64_t>(gap_us_min, std::llround(-mean_gap_us * std::log(1 - gaps.unit()))));
}

void stall_now(int /*signal*/) {
  const int saved_errno = errno;
  cpu::sleep_for(stall_time);
  arm();
  errno = saved_errno;
}

}  // namespace

void start_stalls(Nanoseconds stall, double per_second, uint64_t seed) {
  stall_time = stall;
  mean_gap_us = 1e6 / per_second;
  gaps = Random(seed);
  std::signal(SIGALRM, stall_now);
  arm();
}

void stop_stalls() { std::signal(SIGALRM, SIG_IGN); }

}  // namespace shmlab
