// Which points are compared with which. A group shares its conditions: every setting that is not a
// strategy. But what a step or a release sets must not split a group, so a point counts as having
// the conditions of the first one that was planned at the same values of the lists.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

using Conditions = std::map<std::string, std::string>;

struct GroupKey {
  uint64_t experiment;
  uint64_t host;
  std::string workload;
  Engine engine;
  Conditions conditions;

  auto operator<=>(const GroupKey&) const = default;
};

GroupKey group_of(const Point& point);

// The first point of a group is its baseline.
class Baselines {
 public:
  size_t of(const GroupKey& group, size_t point) {
    return firsts_.try_emplace(group, point).first->second;
  }

 private:
  std::map<GroupKey, size_t> firsts_;
};

// Puts points into their groups as they are planned.
class GroupPlanner {
 public:
  struct Place {
    size_t baseline;
    GroupedAs grouped_as;
  };

  // `listed` has its value of each list of conditions.
  Place add(size_t point, size_t experiment, const Settings& settings, Conditions listed);

 private:
  std::map<GroupKey, SettingValues> first_at_lists_;
  Baselines baselines_;
};

}  // namespace shmlab
