#include "config/areas/pgbench.hpp"

#include "config/areas/areas.hpp"
#include "config/areas/buffers.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

void pgbench_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  draft.suggest("think", spell_time(script_cost(settings).backend));
  draft.suggest("commit-time", "200us");
  if (draft.checking()) {
    // A backend pins at most two pages, and each background process one.
    draft.suggest("clients", "2");
    draft.suggest("buffers", std::to_string(2 * settings.integer("clients") + 4));
    draft.suggest("scale", "1");
    draft.suggest("writes", "30");
    draft.suggest("prewarm", "off");
  }
  if (runs_tpcb_like(settings)) draft.suggest("writes", "100");
  pool_defaults(draft);
}

std::vector<Role> pgbench_roles(const Settings& settings) {
  const int64_t clients = settings.integer("clients");
  const bool driven = settings.has("think") && settings.time("think") > 0;
  return with_pool_roles({{"client", RoleKind::client, clients},
                          {"driver", RoleKind::helper, driven ? clients : 0},
                          {"idle", RoleKind::idle, settings.integer("idle")}},
                         settings);
}

}  // namespace

Area pgbench_area() {
  return {
      .title = "pgbench",
      .settings = {{.name = "scale",
                    .type = Type::count,
                    .fallback = "10",
                    .min = "1",
                    .max = "1000000",
                    .help = "pgbench's scale factor: 100,000 accounts, or 15MB, a unit"},
                   {.name = "script",
                    .type = Type::choice,
                    .fallback = "select-only",
                    .choices = {"select-only", "tpcb-like"},
                    .help = "the transaction; writes mixes the two, as the share of tpcb-like"}},
      .workloads = {{.name = "pgbench",
                     .summary = "the snapshots, pins and locks of a pgbench transaction",
                     .operation = "transaction",
                     .parts = {"procarray", "buffers"},
                     .settings = procarray_settings + pool_settings() +
                                 Names{"scale", "script", "writes", "pattern", "skew", "prewarm",
                                       "preload", "read-time", "write-time", "commit-time"},
                     .defaults = pgbench_defaults,
                     .roles = pgbench_roles}}};
}

}  // namespace shmlab
