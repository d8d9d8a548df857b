#include "client/harness/general_metrics.hpp"
#include "config/settings/command_settings.hpp"
#include "daemon/guest/turns.hpp"
#include "daemon/server/bench.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::sim {

Trial run_server(const Settings& settings, const PreparedServer& prepared, uint32_t trial_number) {
  const uint64_t seed = seed_of_trial(settings, trial_number);
  WorkingCopy copy(prepared, seed);
  if (settings.has(setting::save_trace)) copy.trace_requests();
  Trial trial;
  try {
    trial = (settings.engine() == Engine::model ? predict_server : measure_server)(settings, copy,
                                                                                   seed);
    if (settings.has(setting::save_trace)) copy.save_requests(settings[setting::save_trace]);
  } catch (const ServerFailure& failure) {
    trial.violations.push_back(failure.violation);
  } catch (const LostGuest& lost) {
    trial.violations.push_back({"stuck", lost.what()});
  }
  trial.declared = general_metrics();
  return trial;
}

}  // namespace shmlab::sim
