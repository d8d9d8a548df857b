// The ticks of a chart, which must have a value above zero.
#pragma once

#include "client/report/charts/chart.hpp"

namespace shmlab {

struct Tick {
  double value;
  std::string text;
  double room = 0;  // The length of its axis, in characters, from which its text fits.
};

using Ticks = std::vector<Tick>;

Ticks value_ticks(const Chart& chart);
// Those, then ever shorter linear axes, down to one for the smallest series alone.
std::vector<Ticks> value_axes(const Chart& chart);

// Logarithmic.
struct AcrossAxis {
  double least;
  double most;
  Ticks ticks;
};
AcrossAxis across_axis(const Chart& chart);

}  // namespace shmlab
