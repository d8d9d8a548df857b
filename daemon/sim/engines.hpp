#pragma once

#include <functional>

#include "client/server/prepare.hpp"
#include "config/files/page_input.hpp"
#include "config/settings/settings.hpp"
#include "config/wire/trial.hpp"
#include "shm/core/random.hpp"

namespace shmlab::sim {

// The points of a comparison share it.
inline uint64_t seed_of_trial(const Settings& settings, uint32_t trial_number) {
  return Random(settings[setting::seed], trial_number).next() >> 33;
}

// One trial of a real PostgreSQL, on the model or on this host.
Trial run_server(const Settings& settings, const PreparedServer& prepared, uint32_t trial_number);

// One trial on the modelled machine that the settings name. Trials of a point differ by number.
Trial predict(const Settings& settings, const PageInput& input, uint32_t trial_number);

// Explores the schedules of one point. A long complete search keeps saying how many it has run.
using OnProgress = std::function<void(uint64_t schedules)>;
Trial check(const Settings& settings, const PageInput& input, const OnProgress& on_progress = {});

}  // namespace shmlab::sim
