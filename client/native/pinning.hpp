#pragma once

#include <vector>

#include "config/settings/run_settings.hpp"

namespace shmlab {

struct CpuPlace {
  int cpu;
  int node;
  int core;  // The lowest-numbered CPU among its SMT siblings.
};

std::vector<CpuPlace> allowed_cpu_places();

// The CPUs in the order in which processes take them. `compact` fills each core, then each node;
// `scatter` takes the nodes in turn, and uses SMT siblings last.
std::vector<int> pinning_order(std::vector<CpuPlace> places, Pin policy);

void pin_to(int cpu);

}  // namespace shmlab
