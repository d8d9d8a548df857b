// From a scenario and flags to the list of points.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/experiment/grouping.hpp"
#include "config/settings/scenario.hpp"

namespace shmlab {

struct PlannedPoint {
  Settings settings;
  size_t experiment;
  const ScenarioStep* step;
  std::string label;  // The step's, amended if a flag has replaced one of its settings.
  GroupPlanner::Place group;
  std::vector<std::string> given_as_size = {};
  std::optional<Sizing> sizing = {};  // See sizing.hpp.
};

using Resolver = std::function<Settings(const WorkloadSpec&, const std::vector<Given>&)>;

// The points refer to the scenario. A flag is refused if it affects none of them.
std::vector<PlannedPoint> plan_points(const Scenario& scenario, const std::vector<Given>& flags,
                                      bool checking, const Resolver& resolver);

struct Shard {
  size_t number = 1;
  size_t count = 1;

  static Shard parse(const std::string& text);  // "I/N"; empty means the whole.
  // The positions of this shard's points.
  std::vector<size_t> share_of(const std::vector<PlannedPoint>& points) const;
};

}  // namespace shmlab
