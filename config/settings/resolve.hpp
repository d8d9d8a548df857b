// From what the user gave to the full settings of one point. What is given wins over the
// `postgres` release, which wins over the workload's defaults, which win over the table's.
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

// A point under construction, as a workload's `defaults` sees it.
class Draft {
 public:
  Draft(const WorkloadSpec* workload, Engine engine, Names allowed, std::vector<Given> given);

  const Settings& settings() const { return settings_; }
  bool checking() const { return settings_.engine() == Engine::checker; }

  // Whether the user chose it, directly or through a release.
  bool given(std::string_view name) const;
  // Replaces the default of a setting that the point takes and the user did not choose.
  void suggest(std::string_view name, std::string_view text);
  // Removes a setting that cannot matter. The reason follows "--NAME has no effect ".
  void drop(std::string_view name, std::string_view reason);

 private:
  bool allows(std::string_view name) const;
  void apply(const Given& entry);

  Settings settings_;
  Names allowed_;
  Names chosen_;
  std::vector<Given> given_;
};

}  // namespace shmlab
