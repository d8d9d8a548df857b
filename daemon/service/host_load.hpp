// Whether something else took the CPUs during a trial.
#pragma once

#include <string>

#include "config/base/units.hpp"

namespace shmlab {

// Totals since boot, over the CPUs that this process may use.
struct HostLoad {
  Nanoseconds time = 0;
  Nanoseconds idle = 0;
  Nanoseconds stolen = 0;     // By the hypervisor.
  Nanoseconds throttled = 0;  // By a CPU quota.
  int64_t cpu_count = 0;

  static HostLoad read();
};

// Empty if the trial had the CPUs that it wanted. `own_cpu` is what its processes used meanwhile.
std::string describe_disturbance(const HostLoad& before, const HostLoad& after, Nanoseconds own_cpu,
                                 int64_t process_count);

}  // namespace shmlab
