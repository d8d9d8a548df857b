// Which charts a comparison gets, and what is in them.
#pragma once

#include "client/report/comparison.hpp"
#include "client/report/html/chart.hpp"

namespace shmlab {

struct Charts {
  std::vector<Chart> outcomes;  // What the verdicts judge, and published figures.
  std::vector<Chart> causes;    // Latency, time, locks and cache lines.
  std::string left_out;         // A sentence, if there were too many points to draw them all.
};

Charts charts_of(const Comparison& comparison);

}  // namespace shmlab
