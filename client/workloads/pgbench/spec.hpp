#pragma once

#include "client/workloads/common/pgbench_settings.hpp"
#include "client/workloads/common/settings.hpp"
#include "config/settings/settings.hpp"

namespace shmlab {

namespace setting {

inline constexpr FlagSetting long_transaction(
    {.name = "long-transaction",
     .fallback = "off",
     .help = "one more backend, idle throughout in a transaction with an XID and its savepoints"});

inline constexpr CountSetting long_transaction_age(
    {.name = "long-transaction-age",
     .fallback = "1000000",
     .min = "1",
     .max = "100000000",
     .help = "XIDs that others have used since it began, each to update one row"});

}  // namespace setting

constexpr std::string_view driver_role = "driver";
constexpr std::string_view long_transaction_role = "long transaction";

// CPU time a transaction, measured on PostgreSQL 15.18 with prepared statements on an AMD EPYC.
struct ScriptCost {
  Nanoseconds backend;
  Nanoseconds driver;
};
constexpr ScriptCost select_only_cost = {18 * microsecond, 11 * microsecond};
constexpr ScriptCost tpcb_like_cost = {152 * microsecond, 77 * microsecond};
// An estimate: one of tpcb-like's updates, sent together with its SAVEPOINT and RELEASE.
constexpr ScriptCost savepoint_cost = {30 * microsecond, 11 * microsecond};
// Of planning with one more index: from Tomas Vondra's figures for one client with 10 and with 100.
constexpr Nanoseconds relation_cost = 1200;

inline bool runs_tpcb_like(const Settings& settings) {
  return settings[setting::script] == Script::tpcb_like;
}
// Of one transaction of the script, with its relations and savepoints.
Nanoseconds backend_cost(const Settings& settings);
uint32_t driver_count(const Settings& settings);

std::unique_ptr<Workload> make_pgbench_workload(const RunContext& context);

}  // namespace shmlab
