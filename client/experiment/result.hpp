// From trials to the result that docs/results.md describes, which every format is rendered from.
#pragma once

#include "client/experiment/measure.hpp"

namespace shmlab {

// Has no verdicts yet. Points without trials are left out.
Json make_result(const Scenario& scenario, const std::vector<PlannedPoint>& plan,
                 std::vector<Measured> measured, const Shard& shard,
                 const std::string& command_line);

}  // namespace shmlab
