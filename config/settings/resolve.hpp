// From what the user gave to the full settings of one point. What is given wins over the
// `postgres` release, which wins over the modules' defaults, which win over the setting's own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings/settings.hpp"

namespace shmlab {

struct Given {
  std::string name;
  std::string text;
  std::string origin = {};  // "FILE:LINE", or empty for a flag.
};

// Later entries override earlier ones. A setting that cannot affect the point is a UserError as a
// flag, and is ignored in a file, which may serve several workloads and commands. The engine
// is the checker if `checking`, and otherwise follows from `machine`.
Settings resolve(const WorkloadSpec& workload, const std::vector<Given>& given,
                 bool checking = false);

// The settings of a standing daemon.
Settings resolve_segment(const std::vector<Given>& given);

// The settings of a run that attaches to a standing daemon, whose own it inherits.
Settings resolve_attached(const WorkloadSpec& workload, const std::vector<Given>& given,
                          const Settings& daemon);

// The engine that a value of `machine` asks for.
Engine engine_for_machine(std::string_view machine);

// A point under construction, as a module's `defaults` sees it.
class Draft {
 public:
  Draft(const WorkloadSpec* workload, Engine engine, SettingList allowed, std::vector<Given> given);

  const Settings& settings() const { return settings_; }
  bool checking() const { return settings_.engine() == Engine::checker; }

  // Whether the user chose it, directly or through a release.
  bool given(const Setting& setting) const;
  // Whether it was given, and the other was not given after it. Flags follow files.
  bool given_later(const Setting& setting, const Setting& other) const;
  // Replaces the default of a setting that the point takes and the user did not choose.
  void suggest(const Setting& setting, std::string_view text);
  // Removes a setting that cannot matter. The reason follows "--NAME has no effect ".
  void drop(const Setting& setting, std::string_view reason);

 private:
  void apply(const Given& entry);

  Settings settings_;
  SettingList allowed_;
  SettingList chosen_;
  std::vector<Given> given_;
};

}  // namespace shmlab
