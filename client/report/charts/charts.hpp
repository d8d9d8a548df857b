// Which charts a comparison gets, and what is in them.
#pragma once

#include "client/report/charts/chart.hpp"
#include "client/report/grid.hpp"

namespace shmlab {

struct Charts {
  std::vector<Chart> main;       // What the verdicts judge, or where a lone point's time went.
  std::vector<Chart> published;  // Their gains beside ours.
  std::vector<Chart> causes;     // Latency, time, locks and cache lines.
};

Charts charts_of(const Grid& grid);

}  // namespace shmlab
