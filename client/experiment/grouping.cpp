#include "client/experiment/grouping.hpp"

namespace shmlab {
namespace {

bool is_condition(const std::string& name) {
  const Setting* setting = lookup_setting(name);
  return setting == nullptr || !is_strategy(*setting);
}

GroupedAs differences(const SettingValues& own, const SettingValues& first) {
  GroupedAs patch;
  for (const auto& [name, value] : own) {
    if (!first.contains(name) && is_condition(name)) patch[name] = std::nullopt;
  }
  for (const auto& [name, value] : first) {
    if ((!own.contains(name) || own.at(name) != value) && is_condition(name)) patch[name] = value;
  }
  return patch;
}

}  // namespace

GroupKey group_of(const Point& point) {
  Conditions conditions;
  for (const auto& [name, value] : point.settings) conditions[name] = value.text;
  for (const auto& [name, value] : point.grouped_as) {
    conditions.erase(name);
    if (value) conditions[name] = value->text;
  }
  std::erase_if(conditions, [](const auto& entry) { return !is_condition(entry.first); });
  return {point.experiment.value_or(0), point.host.value_or(0), point.workload, point.engine,
          std::move(conditions)};
}

GroupPlanner::Place GroupPlanner::add(size_t point, size_t experiment, const Settings& settings,
                                      Conditions listed) {
  Point planned;
  planned.experiment = experiment;
  planned.workload = settings.workload().name;
  planned.engine = settings.engine();
  planned.settings = values_of(settings);

  // No step may stand for another number of clients, or another machine.
  for (const Setting* setting : SettingList{&setting::clients, &setting::machine}) {
    listed[std::string(setting->name)] = planned.text(*setting);
  }
  const GroupKey at_lists = {experiment, 0, planned.workload, planned.engine, std::move(listed)};
  const SettingValues& first =
      first_at_lists_.try_emplace(at_lists, planned.settings).first->second;
  planned.grouped_as = differences(planned.settings, first);
  return {baselines_.of(group_of(planned), point), std::move(planned.grouped_as)};
}

}  // namespace shmlab
