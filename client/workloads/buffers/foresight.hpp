#pragma once

#include <vector>

#include "config/files/page_input.hpp"
#include "config/settings/settings.hpp"
#include "shm/buffers/page.hpp"

namespace shmlab {

// For `--policy optimal`, and otherwise empty: the buffer that each miss of the trace takes under
// Belady's rule. Unused buffers go first, in order.
std::vector<BufferId> foreseen_victims(const Settings& settings, const PageInput& input);

}  // namespace shmlab
