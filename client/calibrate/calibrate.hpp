// The two sources of `shmlab calibrate`.
#pragma once

#include "config/settings/machine.hpp"

namespace shmlab {

// Times this host's instructions, caches and kernel. It takes about a second.
Machine measure_host();

// Finds the layout and the hand-over times in a matrix from the core-to-core-latency program.
Machine machine_from_latencies(const std::string& path);

}  // namespace shmlab
