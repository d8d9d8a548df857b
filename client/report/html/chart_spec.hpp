#pragma once

#include "client/report/charts/chart.hpp"

namespace shmlab {

// The `ChartSpec` of report.js, as JSON. The chart must have a value above zero.
std::string spec_of(const Chart& chart);

}  // namespace shmlab
