// The commands of shmlab. Help, completions and manual pages read this list.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/report/document.hpp"
#include "config/settings/command_settings.hpp"
#include "config/settings/flags.hpp"

namespace shmlab {

enum class Operands : uint8_t {
  none,
  what,    // A workload, a study or a scenario file, and then any settings.
  topic,   // At most one.
  files,   // At least one.
  action,  // At most one.
};

struct Command {
  std::string_view name;
  Operands operands;
  std::string_view summary;
  int (*run)(const Arguments&);  // Gives the exit status. The words start with the operands.
  SettingList flags = {};        // Those of Scope::command that it takes.

  bool takes_settings() const { return operands == Operands::what; }
  std::string usage() const;  // "run WHAT"
  // Given a workload, it takes only the settings that affect that one.
  bool takes(const Setting& setting, const WorkloadSpec* workload = nullptr) const;
};

const std::vector<Command>& commands();
Document overview();  // What `shmlab --help` says.

// The lines of `shmlab list TOPIC`. Those of the topic "" are the topics.
struct Entry {
  struct OfSetting {
    std::string values;
    std::optional<std::string> fallback;
  };
  struct OfStrategy {
    std::vector<std::string> engines;
    bool correct;
    bool is_default;
  };

  std::string name;
  std::string summary;
  std::optional<OfSetting> setting = {};
  std::optional<OfStrategy> strategy = {};
};
std::vector<Entry> entries_of(const std::string& topic);

int run_command_line(int argc, char* const* argv);

int run_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int attach_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int calibrate_command(const Arguments& arguments);
int cache_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int status_command(const Arguments& arguments);
int top_command(const Arguments& arguments);
int stop_command(const Arguments& arguments);

}  // namespace shmlab
