#pragma once

#include <vector>

#include "config/files/page_input.hpp"
#include "shm/buffers/page.hpp"

namespace shmlab {

// The buffer that each miss of a trace takes under Belady's rule. Unused buffers go first, in
// order.
std::vector<BufferId> optimal_victims(const PageInput& input, uint32_t buffer_count);

}  // namespace shmlab
