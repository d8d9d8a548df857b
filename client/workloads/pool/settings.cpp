#include "client/workloads/pool/settings.hpp"

#include "client/harness/input_settings.hpp"
#include "client/workloads/common/page_pattern.hpp"
#include "config/base/errors.hpp"
#include "config/settings/inapplicable.hpp"
#include "config/settings/resolve.hpp"
#include "shm/registry/bgwriter.hpp"

namespace shmlab {
namespace {

std::vector<Role> background_roles(const Settings& settings) {
  std::vector<Role> roles;
  BgwriterRegistry::visit(settings[setting::bgwriter], [&]<typename S>(std::type_identity<S>) {
    if (S::has_writers)
      roles.push_back(
          {"bgwriter", RoleKind::background, settings[setting::bgwriters], run_bgwriter});
    if (S::has_reclaimer) roles.push_back({"reclaimer", RoleKind::background, 1, run_reclaimer});
  });
  if (settings[setting::checkpoint_interval] > 0)
    roles.push_back({"checkpointer", RoleKind::background, 1, run_checkpointer});
  return roles;
}

void pool_workload_defaults(Draft& draft) {
  if (draft.settings().has(setting::preload))
    draft.drop(setting::prewarm, "together with --preload");
  if (draft.settings().is(setting::policy, "optimal")) draft.suggest(setting::clients, "1");
  if (!draft.checking()) return;
  for (const Setting* time :
       {&setting::read_time, &setting::write_time, &setting::bgwriter_delay}) {
    draft.drop(*time, "under the checker");
  }
}

void validate_pool_workload(const Settings& settings) {
  require_of_optimal(settings, settings.engine() != Engine::checker, "has no races to check");
  require_of_optimal(settings, settings.has(setting::trace),
                     "needs --trace, and a pool of its own");
}

}  // namespace

void require_of_optimal(const Settings& settings, bool holds, std::string_view otherwise) {
  if (holds || !settings.is(setting::policy, "optimal")) return;
  throw Inapplicable(
      setting::policy.name,
      fmt::format("policy 'optimal' is the bound for one replay of a trace, so it {}", otherwise));
}

void require_buffers_for(const Settings& settings, uint32_t pins_each, bool dirties_pages) {
  if (settings.engine() == Engine::checker) return;  // It wants the pool to run out.
  int64_t pins = int64_t{pins_each} * settings[setting::clients];
  for (const Role& role : background_roles(settings)) pins += dirties_pages ? role.count : 0;
  if (settings[setting::buffers] >= pins) return;
  throw UserError("buffers: {} are too few, since {} clients{} can pin {} at once",
                  settings[setting::buffers], settings[setting::clients],
                  dirties_pages ? " and the background" : "", pins);
}

const Module pool_workload_module = {
    .title = pool_title,
    .uses = {&buffer_pool_module, &page_pattern_module},
    .settings = {&setting::bgwriters, &setting::bgwriter_delay, &setting::bgwriter_pages,
                 &setting::checkpoint_interval, &setting::prewarm, &setting::preload,
                 &setting::read_time, &setting::write_time},
    .background = background_roles,
    .defaults = pool_workload_defaults,
    .validate = validate_pool_workload};

}  // namespace shmlab
