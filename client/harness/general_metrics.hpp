// The metrics that belong to no workload.
#pragma once

#include "config/wire/metric.hpp"

namespace shmlab {

inline const Metric ops_metric = {"ops", Better::more};
inline const Metric cpu_metric = {"cpu_seconds", Better::less, Unit::seconds, "CPU time"};
inline const Metric switches_metric = {"context_switches", Better::less};

}  // namespace shmlab
