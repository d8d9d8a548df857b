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

inline constexpr PercentSetting absent(
    {.name = "absent",
     .fallback = "0",
     .help = "share of select-only's lookups that ask for a key beyond the last row"});

inline constexpr FlagSetting checksums(
    {.name = "checksums",
     .in_postgres = "data_checksums",
     .fallback = "on",
     .help = "data checksums, for which a page's first hint after a checkpoint is logged"});

}  // namespace setting

constexpr std::string_view driver_role = "driver";
constexpr std::string_view long_transaction_role = "long transaction";

// CPU time a transaction, without the wake-ups. With these, one client takes as long as the real 18
// does under `server`, with prepared statements on epyc-192cpu.
struct ScriptCost {
  Nanoseconds backend;
  Nanoseconds driver;
};
constexpr ScriptCost select_only_cost = {8600, 900};
constexpr ScriptCost tpcb_like_cost = {50 * microsecond, 5 * microsecond};
// An estimate: one of tpcb-like's updates, sent together with its SAVEPOINT and RELEASE.
constexpr ScriptCost savepoint_cost = {12 * microsecond, 1 * microsecond};
// Of planning with one more index, likewise from one client, with 100 of them.
constexpr Nanoseconds relation_cost = 1850;

inline bool runs_tpcb_like(const Settings& settings) {
  return settings[setting::script] == Script::tpcb_like;
}
// Of one transaction of the script, with its relations and savepoints.
Nanoseconds backend_cost(const Settings& settings);
uint32_t driver_count(const Settings& settings);

std::unique_ptr<Workload> make_pgbench_workload(const RunContext& context);

}  // namespace shmlab
