#pragma once

#include <functional>

#include "config/files/page_input.hpp"
#include "config/settings/settings.hpp"
#include "config/wire/trial.hpp"

namespace shmlab::sim {

// One trial on the modelled machine that the settings name. Trials of a point differ by number.
Trial predict(const Settings& settings, const PageInput& input, uint32_t trial_number);

// Explores the schedules of one point. A long complete search keeps saying how many it has run.
using OnProgress = std::function<void(uint64_t schedules)>;
Trial check(const Settings& settings, const PageInput& input, const OnProgress& on_progress = {});

}  // namespace shmlab::sim
