#include "config/settings/general.hpp"

#include <algorithm>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/check_settings.hpp"
#include "config/settings/command_settings.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

// A run is bounded by `ops`, by `duration` or by its input, and only by one of them.
void settle_length(Draft& draft) {
  const Settings& settings = draft.settings();
  if (draft.given_later(setting::duration, setting::ops)) {
    draft.drop(setting::ops, "together with --duration");
  } else if (settings.has(setting::ops)) {
    draft.drop(setting::duration, "together with --ops");
  } else if (const auto finite = settings.workload().finite;
             settings.engine() == Engine::model || (finite != nullptr && finite(settings))) {
    draft.drop(setting::duration, "");
  }
  if (settings.finite()) draft.suggest(setting::warmup, "0");
  if (settings.engine() == Engine::model) {
    if (!draft.given(setting::repeat)) draft.drop(setting::repeat, "");
    if (!draft.given(setting::warmup) && !settings.finite()) draft.drop(setting::warmup, "");
  }
}

void run_defaults(Draft& draft) {
  if (draft.checking()) return;
  settle_length(draft);
  if (draft.given(setting::stall)) draft.suggest(setting::stalls, "10");
  if (draft.given(setting::stalls)) draft.suggest(setting::stall, "1ms");
}

void validate_slots(const Settings& settings) {
  if (!settings.has_workload()) return;
  const int64_t slots = settings.value_or(setting::max_backends, limit_of(setting::max_backends));
  if (settings.backend_count() > slots) {
    throw UserError("this run needs {} process slots, but max-backends allows {}",
                    settings.backend_count(), slots);
  }
}

void validate_placement(const Settings& settings) {
  const std::string numa = settings[setting::numa];
  const bool is_node = numa.size() <= 4 && numa.find_first_not_of("0123456789") == numa.npos;
  const std::vector<std::string> policies = {"local", "interleave"};
  if (is_node || numa == policies[0] || numa == policies[1]) return;
  throw UserError("numa: unknown value '{}'{} (values: local, interleave, or a node's number)",
                  numa, suggestion(numa, policies));
}

void check_defaults(Draft& draft) {
  if (!draft.checking()) return;
  const Settings& settings = draft.settings();
  if (settings.has(setting::replay)) {
    // A token starts with its model. The other settings of the search that found it may stay.
    for (const std::string& model : choices_of(setting::memory)) {
      if (settings[setting::replay].starts_with(model + "-")) draft.suggest(setting::memory, model);
    }
  }
  if (draft.given(setting::preemptions)) draft.suggest(setting::search, "exhaustive");
  const SearchKind search = settings[setting::search];
  const std::string with_this_search = "with --search " + settings.text(setting::search);
  if (search == SearchKind::exhaustive) {
    draft.suggest(setting::schedules, "1000000");
  } else {
    draft.drop(setting::preemptions, with_this_search);
  }
  if (search != SearchKind::pct) draft.drop(setting::proof_schedules, with_this_search);
  if (draft.given(setting::search)) draft.suggest(setting::proof_schedules, "0");
  if (settings[setting::weaken]) draft.suggest(setting::schedules, "10000");
  if (search == SearchKind::complete) draft.suggest(setting::schedules, "100000000");
}

}  // namespace

const Module run_module = {
    .title = "Every run",
    .settings = {&setting::clients, &setting::duration, &setting::ops, &setting::warmup,
                 &setting::repeat, &setting::seed, &setting::think, &setting::rate, &setting::stall,
                 &setting::stalls, &setting::machine, &setting::postgres, &setting::max_backends},
    .defaults = run_defaults,
    .validate = validate_slots};

const Module placement_module = {
    .title = "Placement",
    .settings = {&setting::pin, &setting::numa, &setting::huge_pages, &setting::padding},
    .validate = validate_placement};

const Module check_module = {
    .title = "The checker",
    .settings = {&setting::memory, &setting::search, &setting::schedules, &setting::proof_schedules,
                 &setting::preemptions, &setting::replay, &setting::weaken},
    .defaults = check_defaults};

const Module command_module = {
    .title = "Commands",
    .settings = {&setting::format, &setting::output, &setting::details, &setting::rank,
                 &setting::columns, &setting::shard, &setting::baseline, &setting::timeline,
                 &setting::save_trace, &setting::latency, &setting::sockets, &setting::socket}};

}  // namespace shmlab
