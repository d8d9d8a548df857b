// Whether a window on the model has seen enough.
#pragma once

#include "config/settings/machine.hpp"
#include "config/settings/settings.hpp"
#include "config/wire/trial.hpp"
#include "daemon/model/batches.hpp"

namespace shmlab::sim {

// What may be rare in a run.
struct Rhythm {
  double turn_takers = 1;      // Clients, or 1 at a fixed rate, where they take turns anyway.
  double stall_gap_ns = 0;     // Over all clients; 0 without stalls.
  Nanoseconds time_slice = 0;  // 0 unless there are more processes than CPUs.
  uint32_t cpus = 1;
};

Rhythm rhythm_of(const Settings& settings, const Machine& machine, size_t busy_processes);

struct WindowSoFar {
  Nanoseconds length;
  uint64_t ops;
  uint64_t switches;
  Nanoseconds longest_nap;
};

bool has_settled(const Rhythm& rhythm, const WindowSoFar& window, const Batches& batches);
Settling settling_of(const Rhythm& rhythm, const WindowSoFar& window, const Batches& batches,
                     bool chose_its_length);

}  // namespace shmlab::sim
