// What a comparison of releases does and does not compare.
#include "config/settings/releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using ValuesByRelease = std::map<std::string, std::set<std::string>>;

ValuesByRelease values_of(const Comparison& comparison, const Setting& setting) {
  ValuesByRelease values;
  for (const Row* row : comparison.rows()) {
    const SettingValues& settings = row->point->settings;
    const auto release = settings.find(std::string(setting::postgres.name));
    const auto value = settings.find(std::string(setting.name));
    if (release != settings.end() && value != settings.end()) {
      values[release->second.text].insert(value->second.text);
    }
  }
  return values;
}

// A value that two releases have in common was chosen by a list or a step, if not by both.
bool tells_two_apart(const ValuesByRelease& values) {
  for (const auto& one : values) {
    for (const auto& other : values) {
      const auto is_shared = [&](const std::string& text) { return other.second.contains(text); };
      if (std::ranges::none_of(one.second, is_shared)) return true;
    }
  }
  return false;
}

}  // namespace

void add_release_differences(Document& document, const Comparison& comparison) {
  if (comparison.is_on(Engine::checker) || values_of(comparison, setting::postgres).size() < 2)
    return;
  std::vector<std::string> names;
  for (const auto& [setting, value] : release_settings(choices_of(setting::postgres).back())) {
    if (tells_two_apart(values_of(comparison, *setting))) names.emplace_back(setting->name);
  }
  document.paragraph(fmt::format(
      "These releases differ here in {}. Nothing else that changed between them is modelled.",
      names.empty() ? "no setting" : join(names)));
}

}  // namespace shmlab
