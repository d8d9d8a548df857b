#include "client/report/chosen.hpp"

#include "config/base/errors.hpp"
#include "config/settings/flags.hpp"
#include "config/settings/general.hpp"

namespace shmlab {
namespace {

// Nothing if these settings make no point.
std::optional<SettingValues> resolved(const Point& point, const SettingValues& chosen) {
  std::vector<Given> given;
  for (const auto& [name, value] : chosen) given.push_back({name, value.text, "the result"});
  try {
    return values_of(
        resolve(workload_named(point.workload), given, point.engine == Engine::checker));
  } catch (const UserError&) {
    return {};
  }
}

}  // namespace

SettingValues chosen_settings(const Point& point) {
  SettingValues chosen = point.settings;
  const std::optional<SettingValues> whole = resolved(point, chosen);
  if (!whole) return chosen;
  // Once one has gone, another may follow from the defaults too.
  for (size_t count = 0; count != chosen.size();) {
    count = chosen.size();
    for (const auto& [name, value] : SettingValues(chosen)) {
      chosen.erase(name);
      if (resolved(point, chosen) != whole) chosen[name] = value;
    }
  }
  return chosen;
}

// The token has the memory model and the weakened barrier, and replaces the search.
std::string replay_command(const Point& point, const std::string& token) {
  std::string command = "shmlab check " + shell_quoted(point.workload);
  for (const auto& [name, value] : chosen_settings(point)) {
    const Setting* setting = lookup_setting(name);
    if (setting != nullptr && is_among(check_module.settings, *setting)) continue;
    command +=
        " " + shell_quoted("--" + name) + " " + shell_quoted(point.as_given(name, value.text));
  }
  return command + " --replay " + shell_quoted(token);
}

}  // namespace shmlab
