// Pauses this process at random moments, from a timer's signal, whatever it is doing.
#pragma once

#include "client/harness/run.hpp"

namespace shmlab {

// A pause ends early when `phase` turns to stopping, and no other follows.
void start_stalls(const Stalls& stalls, const cpu::Atomic<Phase>& phase, uint64_t seed);
void stop_stalls();

}  // namespace shmlab
