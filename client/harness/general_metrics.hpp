// The metrics that belong to no workload.
#pragma once

#include <vector>

#include "config/wire/metric.hpp"

namespace shmlab {

inline const Metric ops_metric = {.name = "ops", .better = Better::more, .is_total = true};
inline const Metric cpu_metric = {.name = "cpu_seconds",
                                  .better = Better::less,
                                  .unit = Unit::seconds,
                                  .heading = "CPU time",
                                  .is_total = true};
inline const Metric switches_metric = {
    .name = "context_switches", .better = Better::less, .is_total = true};

inline const Metric stalls_metric = {.name = "stalls", .shows_progress = false};

inline std::vector<Metric> general_metrics() { return {ops_metric, cpu_metric, switches_metric}; }

}  // namespace shmlab
