// Spreads work over the host's cores, as forked copies of this process.
#pragma once

#include <cstddef>
#include <functional>

namespace shmlab::checker {

size_t host_core_count();

// Returns when `count` copies have each done `work`, and calls `tick` a few times a second till
// then. The copies die with this process. Throws a RunError if one dies by itself.
void run_team(size_t count, const std::function<void()>& work, const std::function<void()>& tick);

}  // namespace shmlab::checker
