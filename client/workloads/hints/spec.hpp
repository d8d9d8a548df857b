#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

std::unique_ptr<Workload> make_hints_workload(const RunContext& context);

}  // namespace shmlab
