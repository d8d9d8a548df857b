#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// Why the trials of one prediction have not seen its steady state, if they have not.
std::optional<Unsettled> unsettled_in(const std::vector<const Trial*>& trials);

}  // namespace shmlab
