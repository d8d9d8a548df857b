#pragma once

#include <map>

#include "config/settings/run_settings.hpp"
#include "config/settings/table.hpp"

namespace shmlab {

// All that affects one point. Look values up at start-up, never in a measured path.
class Settings {
 public:
  struct ByName {
    bool operator()(const Setting* a, const Setting* b) const { return a->name < b->name; }
  };
  using Values = std::map<const Setting*, Value, ByName>;

  Settings() = default;
  Settings(const WorkloadSpec* workload, Engine engine) : workload_(workload), engine_(engine) {}

  // A standing daemon's settings have no workload.
  bool has_workload() const { return workload_ != nullptr; }
  const WorkloadSpec& workload() const { return *workload_; }
  const std::vector<const Module*>& modules() const { return modules_of(workload_); }
  Engine engine() const { return engine_; }
  const Values& values() const { return values_; }

  bool has(const Setting& setting) const { return values_.contains(&setting); }
  void set(const Setting& setting, std::string_view text);
  void erase(const Setting& setting) { values_.erase(&setting); }

  // A setting that the workload lists, but that cannot matter to this point, reads as its default.
  // Any other that the point does not hold is a RunError.
  template <typename SettingType>
  typename SettingType::Read operator[](const SettingType& setting) const {
    return setting.read(value(setting));
  }
  template <typename SettingType>
  typename SettingType::Read value_or(const SettingType& setting,
                                      typename SettingType::Read otherwise) const {
    return has(setting) ? (*this)[setting] : otherwise;
  }
  Value value(const Setting& setting) const;
  std::string text(const Setting& setting) const { return value(setting).text; }

  // Whether the point holds this choice or strategy, which must exist.
  bool is(const Setting& setting, std::string_view choice) const;
  bool uses(const Strategy& strategy) const {
    return is(setting_named(strategy.setting), strategy.name);
  }

  std::vector<Role> roles() const;  // The background's come last.
  int64_t backend_count() const;    // The process slots that one run takes.
  bool finite() const;              // Whether the run ends by itself, with no deadline.

  // Such as "lock clients=2 hold=50ns", with the values that are `wanted`.
  std::string spelt(bool (*wanted)(const Setting&) = nullptr) const;

  // `seed` mixed with the settings that describe the work, never with the point's position.
  // Strategies are left out, so that the points of one group get the same random numbers.
  uint64_t point_seed() const;

  bool operator==(const Settings&) const = default;

 private:
  bool lists(const Setting& setting) const;

  const WorkloadSpec* workload_ = nullptr;
  Engine engine_ = Engine::native;
  Values values_;
};

}  // namespace shmlab
