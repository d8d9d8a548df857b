#include "client/workloads/pgbench/spec.hpp"

#include "client/workloads/common/connections.hpp"
#include "client/workloads/pool/settings.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

void pgbench_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  draft.suggest(setting::think, spell_time(script_cost(settings).backend));
  draft.suggest(setting::commit_time, "200us");
  if (draft.checking()) {
    // A backend pins at most two pages, and each background process one.
    draft.suggest(setting::clients, "2");
    draft.suggest(setting::buffers, std::to_string(2 * settings[setting::clients] + 4));
    draft.suggest(setting::scale, "1");
    draft.suggest(setting::writes, "30");
    draft.suggest(setting::prewarm, "off");
    draft.drop(setting::commit_time, "under the checker");
  }
  if (runs_tpcb_like(settings)) draft.suggest(setting::writes, "100");
}

std::vector<Role> pgbench_roles(const Settings& settings) {
  const int64_t clients = settings[setting::clients];
  const bool driven = settings.value_or(setting::think, 0) > 0;
  return {{"client", RoleKind::client, clients},
          {"driver", RoleKind::helper, driven ? clients : 0},
          idle_role(settings)};
}

// An update keeps its scan's page pinned, and asks for that one again.
void validate_pgbench(const Settings& settings) {
  if (settings[setting::script] != Script::select_only && !runs_tpcb_like(settings)) {
    throw UserError("script: pgbench imitates only select-only and tpcb-like; 'server' runs {}",
                    settings.text(setting::script));
  }
  require_buffers_for(settings, 1, settings[setting::writes] > 0);
}

}  // namespace

extern const WorkloadSpec pgbench_workload = {
    .name = "pgbench",
    .summary = "the snapshots, pins and locks of a pgbench transaction",
    .operation = "transaction",
    .columns = {"hit-ratio", "p99"},
    .evidence = Evidence::servers,
    .module = {.title = "pgbench",
               .uses = {&procarray_module, &pool_workload_module},
               .settings = {&setting::scale, &setting::script, &setting::writes, &setting::idle,
                            &setting::commit_time},
               .defaults = pgbench_defaults,
               .validate = validate_pgbench},
    .roles = pgbench_roles,
    .make = make_pgbench_workload};

}  // namespace shmlab
