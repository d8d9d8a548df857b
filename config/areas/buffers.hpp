// For workloads that are built on the buffer pool.
#pragma once

#include "config/settings/table.hpp"

namespace shmlab {

// The pool's size and strategies, and those of its background processes.
Names pool_settings();
// Call last in the workload's own `defaults`.
void pool_defaults(Draft& draft);
// Appends the pool's background processes.
std::vector<Role> with_pool_roles(std::vector<Role> roles, const Settings& settings);

}  // namespace shmlab
