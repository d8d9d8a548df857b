// The modules that belong to no workload.
#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

extern const Module run_module;
extern const Module placement_module;
extern const Module check_module;
extern const Module command_module;

}  // namespace shmlab
