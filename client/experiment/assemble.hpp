// From trials to a result.
#pragma once

#include "client/experiment/measure.hpp"
#include "client/experiment/result.hpp"

namespace shmlab {

// Has no verdicts yet. Points without trials are left out.
Result make_result(const Scenario& scenario, const std::vector<PlannedPoint>& plan,
                   std::vector<Measured> measured, const Shard& shard,
                   const std::string& command_line);

}  // namespace shmlab
