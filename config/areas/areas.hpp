// Each area declares its settings and workloads in a file of its own.
#pragma once

#include "config/settings/table.hpp"

namespace shmlab {

Area run_area();
Area placement_area();
Area locks_area();
Area gather_area();
Area buffers_area();
Area pgbench_area();
Area hints_area();
Area notify_area();
Area check_area();
Area command_area();

// Settings that any workload takes.
Names common_settings(Engine engine);

// Those that say how to check, and their defaults, which come after the workload's.
inline const Names check_settings = {"memory",      "search", "schedules",
                                     "preemptions", "replay", "weaken"};
void check_defaults(Draft& draft);

// For workloads that are built on LWLocks, and on the ProcArray.
inline const Names lwlock_settings = {"lwlock", "spinlock"};
inline const Names procarray_settings = lwlock_settings + Names{"procarray", "idle"};

}  // namespace shmlab
