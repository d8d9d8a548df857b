// Real processes, pinned in turn to the allowed CPUs, that start and stop together.
#pragma once

#include <atomic>
#include <functional>

#include "config/base/descriptor.hpp"
#include "config/base/units.hpp"

namespace shmlab::bench {

// Zeroed memory that forked processes share, at one address in all.
Mapping shared_memory(size_t bytes);

// `work(index, stop)` runs until `stop` is set, and returns its count of operations. Gives the
// operations a second of all processes together.
using Work = std::function<uint64_t(uint32_t index, const std::atomic<bool>& stop)>;
double pinned_rate(uint32_t process_count, Nanoseconds duration, const Work& work);

}  // namespace shmlab::bench
