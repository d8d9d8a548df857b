#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// One result from all those in the files. Shards are put back in order. Only a lone result keeps
// its verdicts. Faults are UserErrors.
Result join_results(const std::vector<std::string>& paths);

}  // namespace shmlab
