#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands.hpp"
#include "client/cli/install/install.hpp"
#include "client/report/reference.hpp"
#include "config/base/text.hpp"
#include "config/settings/wait_events.hpp"

namespace shmlab {
namespace {

constexpr const char* files = ":\n";

std::string line(std::string_view candidate, std::string_view description = "") {
  return fmt::format("{}{}{}\n", candidate, description.empty() ? "" : ":", printable(description));
}

std::string lines_of(const std::string& topic) {
  std::string text;
  for (const Entry& entry : entries_of(topic)) text += line(entry.name, entry.summary);
  return text;
}

// Without their types, since a colon ends a candidate.
std::string wait_event_lines() {
  std::string text;
  for (const WaitEvent& event : wait_events())
    text += line(event.name, "the cures for " + event.full_name());
  return text;
}

std::string values_of(const Setting& setting) {
  if (&setting == &setting::machine)
    return line("native", "this host") + lines_of("machines") + files;
  if (setting.type == Type::file) return files;
  if (setting.type == Type::strategy) return lines_of(std::string(setting.name));
  std::string text;
  for (const std::string& choice : choices_of(setting)) text += line(choice);
  return setting.or_file ? text + files : text;
}

std::string flags_where(const std::function<bool(const Setting&)>& taken) {
  std::string text = line("--help", "explain the flags");
  for (const std::string& name : setting_names()) {
    const Setting& setting = setting_named(name);
    if (taken(setting)) text += line("--" + name, setting.help);
  }
  return text;
}

const Setting* flag_in(const std::string& word) {
  return word.starts_with("--") ? lookup_setting(word.substr(2)) : nullptr;
}

// The finished words that are neither flags nor their values.
std::vector<std::string> operands_in(const std::vector<std::string>& words) {
  std::vector<std::string> operands;
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    const Setting* flag = flag_in(words[i - 1]);
    const bool is_value =
        flag != nullptr &&
        (flag->type != Type::flag || words[i].starts_with("on") || words[i].starts_with("off"));
    if (!is_value && !words[i].starts_with('-')) operands.push_back(words[i]);
  }
  return operands;
}

std::string operands_of(const Command& command, size_t given) {
  if (command.operands == Operands::files) return files;
  if (command.operands == Operands::none || given > 0) return "";
  if (command.operands == Operands::action) return line("clear", "remove every entry");
  return command.takes_settings()
             ? lines_of("workloads") + lines_of("studies") + wait_event_lines() + files
             : lines_of("");
}

}  // namespace

std::string completions(const std::vector<std::string>& words) {
  if (words.size() < 2) return "";
  const bool wants_flag = words.back().starts_with('-');
  if (const Setting* flag = flag_in(words[words.size() - 2]); flag != nullptr && !wants_flag) {
    return values_of(*flag);
  }
  if (words.front().ends_with("shmlabd")) return wants_flag ? flags_where(daemon_takes) : files;
  const std::vector<std::string> operands = operands_in(words);
  if (operands.empty() || operands == std::vector<std::string>{"help"}) {
    std::string text = line("--help", "list the commands") + line("--version", "show the version");
    for (const Command& command : commands()) text += line(command.name, command.summary);
    return text;
  }
  const auto command = std::ranges::find(commands(), operands.front(), &Command::name);
  if (command == commands().end()) return "";
  if (!wants_flag) return operands_of(*command, operands.size() - 1);
  const WorkloadSpec* workload = operands.size() > 1 ? lookup_workload(operands[1]) : nullptr;
  return flags_where([&](const Setting& setting) { return command->takes(setting, workload); });
}

}  // namespace shmlab
