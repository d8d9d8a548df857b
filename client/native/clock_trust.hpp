// Whether the cycle counter, from which all native times come, can be believed.
#pragma once

#include <optional>
#include <string>

namespace shmlab {

// The kernel's list of the clocks that it would use. It drops one that it has seen misbehave.
std::string trusted_clock_sources();

// A warning if ours is not among them. An empty list, as without /sys, is no evidence.
std::optional<std::string> clock_warning(const std::string& sources = trusted_clock_sources());

}  // namespace shmlab
