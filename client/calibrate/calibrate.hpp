// The two sources of `shmlab calibrate`.
#pragma once

#include <optional>

#include "config/settings/machine.hpp"

namespace shmlab {

// Times this host's instructions, caches and kernel. It takes about a second.
Machine measure_host();

// Finds the layout and the hand-over times in a matrix from the core-to-core-latency program.
// Its summary says how well they fit, and whatever was guessed is also a warning.
Machine machine_from_latencies(const std::string& path, std::optional<uint32_t> sockets);

}  // namespace shmlab
