#include "client/workloads/buffers/spec.hpp"

#include "client/harness/input_settings.hpp"
#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/common/settings.hpp"
#include "client/workloads/pool/settings.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/buffers/ring_sizes.hpp"

namespace shmlab {
namespace {

void buffers_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  draft.suggest(setting::hold, "0");
  if (draft.checking()) {
    // Most victims are dirty, and another client soon wants their page.
    draft.suggest(setting::buffers, "3");
    draft.suggest(setting::pages, "4");
    draft.suggest(setting::ops, "6");
    draft.suggest(setting::writes, "80");
    draft.suggest(setting::drops, "20");
    draft.suggest(setting::cleanups, "10");
    draft.drop(setting::hold, "under the checker");
  }
  if (settings.has(setting::ops)) draft.suggest(setting::prewarm, "off");
  if (settings.has(setting::trace)) {
    for (const Setting* each :
         SettingList{&setting::pages, &setting::pattern, &setting::skew, &setting::prewarm}) {
      draft.drop(*each, "together with --trace");
    }
    for (const Setting* each : SettingList{&setting::think, &setting::read_time})
      draft.suggest(*each, "0");
  } else {
    for (const Setting* each : SettingList{&setting::trace_column, &setting::trace_size_column,
                                           &setting::trace_format, &setting::count_only})
      draft.drop(*each, "without --trace");
  }
  if (settings.engine() != Engine::native) draft.drop(setting::count_only, "except on this host");
  if (settings.value_or(setting::count_only, false)) {
    draft.suggest(setting::clients, "1");
    draft.suggest(setting::bgwriter, "off");
  }
  if (!settings.has(setting::trace_size_column))
    draft.drop(setting::trace_unit, "without --trace-size-column");
}

void validate_optimal(const Settings& settings) {
  require_of_optimal(settings, settings[setting::clients] == 1, "needs --clients 1");
  require_of_optimal(settings, !settings.has(setting::ops) && !settings.has(setting::duration),
                     "cannot go with --ops or --duration");
  require_of_optimal(
      settings,
      settings[setting::drops] == 0 && settings[setting::access_strategy] <= AccessStrategy::normal,
      "cannot go with --drops or a ring");
}

void validate_counting(const Settings& settings) {
  const Setting* obstacle =
      settings.is(setting::bgwriter, "off") ? obstacle_to_counting(settings) : &setting::bgwriter;
  if (obstacle == nullptr) return;
  throw UserError("count-only cannot go with {} {}", obstacle->name, settings.text(*obstacle));
}

void validate_buffers(const Settings& settings) {
  if (settings.value_or(setting::count_only, false)) validate_counting(settings);
  if (settings.has(setting::trace) && settings.engine() != Engine::checker)
    validate_optimal(settings);
  const bool never_misses = settings.value_or(setting::prewarm, false) &&
                            settings[setting::drops] == 0 &&
                            settings[setting::pages] <= settings[setting::buffers] &&
                            settings[setting::pattern] != Pattern::scan &&
                            settings[setting::access_strategy] <= AccessStrategy::normal;
  if (!never_misses)
    require_buffers_for(settings, 1, settings[setting::writes] + settings[setting::cleanups] > 0);
}

}  // namespace

const Setting* obstacle_to_counting(const Settings& settings) {
  using namespace setting;
  if (settings[clients] != 1) return &clients;
  if (settings.is(sweep, "partitioned")) return &sweep;
  if (settings[access_strategy] > AccessStrategy::normal) return &access_strategy;
  for (const Setting* each : SettingList{&preload, &ops, &duration}) {
    if (settings.has(*each)) return each;
  }
  for (const Setting* each : SettingList{&writes, &cleanups, &drops, &hold, &think, &rate, &warmup,
                                         &hand_start, &checkpoint_interval}) {
    if (settings.has(*each) && settings.value(*each).real != 0) return each;
  }
  return nullptr;
}

extern const WorkloadSpec buffers_workload = {
    .name = "buffers",
    .summary = "pin and lock one page of the buffer pool, from a pattern or a trace",
    .operation = "request",
    .columns = {"hit-ratio", "p99"},
    .module = {.title = pool_title,
               .uses = {&pool_workload_module, &ring_module},
               .settings = {&setting::pages, &setting::drops, &setting::cleanups,
                            &setting::access_strategy, &setting::trace, &setting::trace_column,
                            &setting::trace_size_column, &setting::trace_unit,
                            &setting::trace_format, &setting::count_only, &setting::writes,
                            &setting::hold},
               .defaults = buffers_defaults,
               .validate = validate_buffers},
    .finite = [](const Settings& settings) { return settings.has(setting::trace); },
    .make = make_buffers_workload};

}  // namespace shmlab
