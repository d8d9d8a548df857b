#pragma once

#include "config/base/units.hpp"

namespace shmlab {

// From now on this process is paused for `stall` at random moments, whatever it holds, as if it
// had been descheduled. `per_second` is the mean rate while it is not paused.
void start_stalls(Nanoseconds stall, double per_second, uint64_t seed);
void stop_stalls();

}  // namespace shmlab
