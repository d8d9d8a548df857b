// Why a prediction came out as it did: the `prediction` object of a result.
#pragma once

#include "daemon/model/computer.hpp"
#include "daemon/sim/world.hpp"

namespace shmlab::sim {

// For the window since the caches' counts were reset.
Explanation explain(const Machine& machine, const World& world, const Caches& caches,
                    const TimeSplit& client_time, uint64_t accesses);

}  // namespace shmlab::sim
