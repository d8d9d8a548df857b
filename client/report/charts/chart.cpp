#include "client/report/charts/chart.hpp"

#include <algorithm>
#include <map>

namespace shmlab {

Series& Chart::series_named(const std::string& name) {
  const auto found = std::ranges::find(series, name, &Series::name);
  return found != series.end() ? *found : series.emplace_back(Series{name});
}

double Chart::largest() const {
  std::map<double, double> lengths;
  double most = 0;
  for (const Series& each : series) {
    for (const Mark& mark : each.marks) {
      most = std::max(most, kind == stacks ? lengths[mark.at] += mark.value : mark.value);
    }
  }
  return most;
}

double Chart::smallest() const {
  double least = largest();
  for (const Series& each : series) {
    for (const Mark& mark : each.marks) least = std::min(least, mark.value);
  }
  return least;
}

}  // namespace shmlab
