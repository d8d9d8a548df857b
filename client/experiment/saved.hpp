// Reads results that were saved as JSON. Faults are UserErrors.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// A file may hold several, as GNU parallel leaves them.
std::vector<Result> read_results(const std::string& path);

}  // namespace shmlab
