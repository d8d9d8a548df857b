#pragma once

#include "config/settings/settings.hpp"

namespace shmlab {

enum class Script : uint8_t { select_only, tpcb_like };

namespace setting {

inline constexpr CountSetting scale(
    {.name = "scale",
     .fallback = "10",
     .min = "1",
     .max = "1000000",
     .help = "pgbench's scale factor: 100,000 accounts, or 15MB, a unit"});

inline constexpr ChoiceSetting<Script> script(
    {.name = "script",
     .fallback = "select-only",
     .choices = "select-only tpcb-like",
     .help = "the transaction; writes mixes the two, as the share of tpcb-like"});

}  // namespace setting

// CPU time a transaction, measured on PostgreSQL 15.18 with prepared statements on an AMD EPYC.
struct ScriptCost {
  Nanoseconds backend;
  Nanoseconds driver;
};
constexpr ScriptCost select_only_cost = {18 * microsecond, 11 * microsecond};
constexpr ScriptCost tpcb_like_cost = {152 * microsecond, 77 * microsecond};

inline bool runs_tpcb_like(const Settings& settings) {
  return settings[setting::script] == Script::tpcb_like;
}
inline ScriptCost script_cost(const Settings& settings) {
  return runs_tpcb_like(settings) ? tpcb_like_cost : select_only_cost;
}

std::unique_ptr<Workload> make_pgbench_workload(const RunContext& context);

}  // namespace shmlab
