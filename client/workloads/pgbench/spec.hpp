#pragma once

#include "client/workloads/common/pgbench_settings.hpp"
#include "config/settings/settings.hpp"

namespace shmlab {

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
