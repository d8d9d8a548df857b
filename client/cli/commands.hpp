// The commands of shmlab. Help, completions and manual pages read this list.
#pragma once

#include <string>
#include <vector>

#include "client/report/document.hpp"
#include "config/settings/flags.hpp"

namespace shmlab {

struct Command {
  std::string_view name;
  std::string_view operands;  // "WHAT", "[TOPIC]" or "FILE..."; this also fixes how many it takes.
  std::string_view summary;
  int (*run)(const Arguments&);  // Gives the exit status. The words start with the operands.
  Names flags = {};              // Those of Scope::command that it takes.

  bool takes_settings() const { return operands == "WHAT"; }
  // Given a workload, it takes only the settings that affect that one.
  bool takes(const Setting& setting, const WorkloadSpec* workload = nullptr) const;
};

const std::vector<Command>& commands();
Document overview();  // What `shmlab --help` says.

// The lines of `shmlab list TOPIC`. Those of the topic "" are the topics.
struct Entry {
  std::string name;
  std::string summary;
};
std::vector<Entry> entries_of(const std::string& topic);

int run_command_line(int argc, const char* const* argv);

int run_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int attach_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int calibrate_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int status_command(const Arguments& arguments);
int top_command(const Arguments& arguments);
int stop_command(const Arguments& arguments);

}  // namespace shmlab
