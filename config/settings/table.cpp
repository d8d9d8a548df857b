#include "config/settings/table.hpp"

#include <algorithm>
#include <array>

#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

template <typename Item>
const Item* lookup(std::vector<Item> Area::*items, std::string_view name) {
  for (const Area& area : areas()) {
    const auto found = std::ranges::find(area.*items, name, &Item::name);
    if (found != (area.*items).end()) return &*found;
  }
  return nullptr;
}

template <typename Item>
std::vector<std::string> all_names(std::vector<Item> Area::*items) {
  std::vector<std::string> names;
  for (const Area& area : areas()) {
    for (const Item& item : area.*items) names.emplace_back(item.name);
  }
  return names;
}

}  // namespace

const std::vector<Area>& areas() {
  // clang-format off
  static const std::vector<Area> table = {
      run_area(),
      placement_area(),
      locks_area(),
      gather_area(),
      buffers_area(),
      pgbench_area(),
      hints_area(),
      notify_area(),
      check_area(),
      command_area(),
  };
  // clang-format on
  return table;
}

std::string_view name_of(Engine engine) {
  return std::array{"native", "model", "checker"}.at(static_cast<size_t>(engine));
}

bool is_strategy(const Setting& setting) {
  return setting.type == Type::strategy || setting.compared_as_strategy;
}

Names operator+(Names left, const Names& right) {
  for (const std::string_view name : right) {
    if (std::ranges::find(left, name) == left.end()) left.push_back(name);
  }
  return left;
}

std::vector<std::string> setting_names() { return all_names(&Area::settings); }
std::vector<std::string> workload_names() { return all_names(&Area::workloads); }
const Setting* lookup_setting(std::string_view name) { return lookup(&Area::settings, name); }
const WorkloadSpec* lookup_workload(std::string_view name) {
  return lookup(&Area::workloads, name);
}

const Setting& setting_named(std::string_view name) {
  if (const Setting* setting = lookup_setting(name)) return *setting;
  throw UserError("unknown setting '{}'{}", name, suggestion(name, setting_names()));
}

const WorkloadSpec& workload_named(std::string_view name) {
  if (const WorkloadSpec* workload = lookup_workload(name)) return *workload;
  throw UserError("unknown workload '{}'{}", name, suggestion(name, workload_names()));
}

std::vector<Strategy> strategies_of(std::string_view setting) {
  std::vector<Strategy> strategies;
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.setting == setting) strategies.push_back(strategy);
  }
  return strategies;
}

std::vector<std::string> choices_of(const Setting& setting) {
  if (setting.type == Type::flag) return {"off", "on"};
  return setting.type == Type::strategy ? names_of(strategies_of(setting.name)) : setting.choices;
}

Names settings_of(const WorkloadSpec& workload, Engine engine) {
  return workload.settings + common_settings(engine);
}

}  // namespace shmlab
