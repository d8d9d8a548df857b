// Each area declares its settings and workloads in a file of its own.
#pragma once

#include "config/table.hpp"

namespace shmlab {

Area run_area();
Area placement_area();
Area locks_area();
Area gather_area();
Area buffers_area();
Area pgbench_area();
Area hints_area();
Area notify_area();
Area command_area();

// Settings that any workload takes.
Names common_settings(Engine engine);

// For workloads that are built on LWLocks, and on the ProcArray.
inline const Names lwlock_settings = {"lwlock", "spinlock"};
inline const Names procarray_settings = lwlock_settings + Names{"procarray", "idle"};

}  // namespace shmlab
