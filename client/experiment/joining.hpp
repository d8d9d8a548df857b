#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// One result from all those in the files, without verdicts. Shards are put back in order. Faults
// are UserErrors.
Result join_results(const std::vector<std::string>& paths);

}  // namespace shmlab
