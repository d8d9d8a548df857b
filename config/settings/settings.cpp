#include "config/settings/settings.hpp"

#include <xxhash.h>

#include "config/base/errors.hpp"

namespace shmlab {

void Settings::set(const Setting& setting, std::string_view text) {
  values_.insert_or_assign(&setting, parse_value(setting, text));
}

bool Settings::lists(const Setting& setting) const {
  if (!has_workload()) return belongs_to_segment(setting);
  return is_among(workload_->fixed, setting) ||
         is_among(settings_of(*workload_, Engine::native), setting) ||
         is_among(settings_of(*workload_, Engine::checker), setting);
}

Value Settings::value(const Setting& setting) const {
  if (const auto found = values_.find(&setting); found != values_.end()) return found->second;
  if (!lists(setting)) {
    throw RunError(
        "{} reads the setting '{}', which none of its modules lists",
        has_workload() ? fmt::format("the workload '{}'", workload_->name) : "the segment",
        setting.name);
  }
  if (setting.fallback.empty())
    throw RunError("the setting '{}' is read, but has no value", setting.name);
  return parse_value(setting, setting.fallback);
}

bool Settings::is(const Setting& setting, std::string_view choice) const {
  return has(setting) && value(setting) == parse_value(setting, choice);
}

std::vector<Role> Settings::roles() const {
  std::vector<Role> roles = {{"client", RoleKind::client, (*this)[setting::clients]}};
  if (workload_->roles != nullptr) roles = workload_->roles(*this);
  for (const Module* module : modules()) {
    if (module->background == nullptr) continue;
    for (const Role& role : module->background(*this)) roles.push_back(role);
  }
  return roles;
}

int64_t Settings::backend_count() const {
  int64_t total = 0;
  for (const Role& role : roles()) total += role.kind == RoleKind::background ? 0 : role.count;
  return total;
}

bool Settings::finite() const {
  if (has(setting::ops)) return true;
  return !has(setting::duration) && workload_->finite != nullptr && workload_->finite(*this);
}

std::string Settings::spelt(bool (*wanted)(const Setting&)) const {
  std::string text(workload_->name);
  for (const auto& [setting, value] : values_) {
    if (wanted == nullptr || wanted(*setting))
      text += fmt::format(" {}={}", setting->name, value.text);
  }
  return text;
}

uint64_t Settings::point_seed() const {
  const std::string work = spelt([](const Setting& each) {
    return !is_strategy(each) && each.type != Type::file && each.type != Type::text &&
           &each != &setting::repeat;
  });
  return XXH3_64bits_withSeed(work.data(), work.size(), (*this)[setting::seed]);
}

}  // namespace shmlab
