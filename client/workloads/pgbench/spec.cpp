#include "client/workloads/pgbench/spec.hpp"

#include "client/workloads/common/connections.hpp"
#include "client/workloads/pool/settings.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/lmgr/settings.hpp"
#include "shm/xact/transaction.hpp"

namespace shmlab {
namespace {

uint32_t relations_locked(const Settings& settings) {
  return settings[setting::relations] * (settings[setting::writes] > 0 ? 4 : 1);
}

void pgbench_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  draft.suggest(setting::think, spell_time(backend_cost(settings)));
  draft.suggest(setting::commit_time, "200us");
  if (draft.checking()) {
    // A backend pins at most two pages, and each background process one.
    draft.suggest(setting::clients, "2");
    draft.suggest(setting::buffers, std::to_string(2 * settings[setting::clients] + 4));
    draft.suggest(setting::scale, "1");
    draft.suggest(setting::writes, "30");
    draft.suggest(setting::prewarm, "off");
    for (const Setting* unchecked :
         SettingList{&setting::commit_time, &setting::drivers, &setting::long_transaction}) {
      draft.drop(*unchecked, "under the checker");
    }
  }
  if (runs_tpcb_like(settings)) draft.suggest(setting::writes, "100");
  if (settings[setting::drivers] == DriverPlace::local)
    draft.drop(setting::round_trip, "without --drivers remote");
  if (!settings[setting::long_transaction]) {
    draft.drop(setting::long_transaction_age, "without --long-transaction on");
  }
  if (settings[setting::writes] == 0 && !settings[setting::long_transaction])
    draft.drop(setting::savepoints, "without tpcb-like, --writes or --long-transaction on");
  if (settings[setting::writes] == 100)
    draft.drop(setting::absent, "without select-only transactions");
  suggest_lock_table_for(draft, relations_locked(settings));
}

std::vector<Role> pgbench_roles(const Settings& settings) {
  return {{"client", RoleKind::client, settings[setting::clients]},
          {driver_role, RoleKind::helper, driver_count(settings)},
          {.name = long_transaction_role,
           .kind = RoleKind::helper,
           .count = settings[setting::long_transaction] ? 1 : 0,
           .outlasts_window = true},
          idle_role(settings)};
}

// An update keeps its scan's page pinned, and asks for that one again.
void validate_pgbench(const Settings& settings) {
  if (settings[setting::script] != Script::select_only && !runs_tpcb_like(settings)) {
    throw UserError("script: pgbench imitates only select-only and tpcb-like; 'server' runs {}",
                    settings.text(setting::script));
  }
  require_buffers_for(settings, 1, settings[setting::writes] > 0);
  require_lock_table_for(settings, relations_locked(settings));
}

}  // namespace

Nanoseconds backend_cost(const Settings& settings) {
  const Nanoseconds planning = (settings[setting::relations] - 2) * relation_cost;
  if (!runs_tpcb_like(settings)) return select_only_cost.backend + planning;
  return tpcb_like_cost.backend + 5 * planning +
         settings[setting::savepoints] * (savepoint_cost.backend + planning);
}

uint32_t driver_count(const Settings& settings) {
  const bool driven =
      settings[setting::drivers] == DriverPlace::local && settings.value_or(setting::think, 0) > 0;
  return driven ? settings[setting::clients] : 0;
}

extern const WorkloadSpec pgbench_workload = {
    .name = "pgbench",
    .summary = "the snapshots, pins, locks and WAL of a pgbench transaction",
    .operation = "transaction",
    .columns = {"hit-ratio", "p99"},
    .evidence = Evidence::servers,
    .module = {.title = "pgbench",
               .uses = {&procarray_module, &pool_workload_module, &transaction_module},
               .settings = {&setting::scale, &setting::script, &setting::writes, &setting::idle,
                            &setting::commit_time, &setting::relations, &setting::savepoints,
                            &setting::long_transaction, &setting::long_transaction_age,
                            &setting::drivers, &setting::round_trip, &setting::absent,
                            &setting::checksums},
               .releases = {{"9.3", &setting::checksums, "off"}, {"18", &setting::checksums, "on"}},
               .defaults = pgbench_defaults,
               .validate = validate_pgbench},
    .roles = pgbench_roles,
    .make = make_pgbench_workload};

}  // namespace shmlab
