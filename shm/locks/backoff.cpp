#include "shm/locks/backoff.hpp"

#include <algorithm>
#include <cmath>

namespace shmlab {
namespace {

constexpr uint32_t spins_min = 10;
constexpr uint32_t delays_max = 1000;  // About two minutes in all.
constexpr Nanoseconds delay_min = millisecond;
constexpr Nanoseconds delay_max = second;

}  // namespace

Backoff::~Backoff() {
  if (delays_ == 0) {
    note_no_sleep(client_);
  } else {
    client_.spins_per_delay = std::max(client_.spins_per_delay - 1, spins_min);
  }
}

void Backoff::sleep() {
  if (++delays_ > delays_max) fail("stuck-spinlock", "stuck spinlock after {} sleeps", delays_max);
  if (delay_ == 0) delay_ = delay_min;
  wait_.count_sleep();
  cpu::sleep_for(delay_);
  const double growth = static_cast<double>(delay_) / microsecond * client_.delay_random.unit();
  delay_ += std::llround(growth) * microsecond;
  if (delay_ > delay_max) delay_ = delay_min;
  spins_ = 0;
}

}  // namespace shmlab
