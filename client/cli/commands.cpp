#include "client/cli/commands.hpp"

#include <algorithm>

#include "client/cli/install/install.hpp"
#include "client/cli/output.hpp"
#include "client/report/reference.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

Document help_for(const Command& command, const std::vector<std::string>& operands) {
  Document help;
  help.preformatted(fmt::format("usage: shmlab {} [FLAGS]", command.usage()));
  help.paragraph(std::string(command.summary));
  const WorkloadSpec* workload = operands.empty() ? nullptr : lookup_workload(operands.front());
  add_flag_help(help, [&](const Setting& setting) { return command.takes(setting, workload); });
  return help;
}

const Command& command_named(const std::string& name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  if (found != commands().end()) return *found;
  if (lookup_workload(name) != nullptr) {
    throw UserError("'{0}' is a workload; did you mean 'shmlab run {0}'?", name);
  }
  const std::string hint = suggestion(name, names_of(commands()));
  throw UserError("unknown command '{}'{}", name, hint.empty() ? "; see 'shmlab --help'" : hint);
}

void check_usage(const Command& command, const Arguments& arguments) {
  const Operands operands = command.operands;
  if (arguments.words.empty() && (operands == Operands::what || operands == Operands::files)) {
    throw UserError(
        "{} needs {}", command.name,
        command.takes_settings() ? "a workload, a study or a file; see 'shmlab list'" : "FILE...");
  }
  const size_t most = operands == Operands::none ? 0 : 1;
  if (arguments.words.size() > most && operands != Operands::files) {
    throw UserError("unexpected word '{}'{}", arguments.words[most],
                    command.takes_settings() ? "; a list has commas and no spaces" : "");
  }
  for (const Given& flag : arguments.flags) {
    const Setting& setting = setting_named(flag.name);
    if (setting.scope != Scope::command && command.takes_settings()) continue;
    if (!is_among(command.flags, setting)) {
      throw UserError("--{} has no effect on '{}'", flag.name, command.name);
    }
    arguments.text(setting);
  }
}

}  // namespace

bool Command::takes(const Setting& setting, const WorkloadSpec* workload) const {
  if (setting.scope == Scope::command) return is_among(flags, setting);
  if (!takes_settings() || workload == nullptr) return takes_settings();
  return is_among(settings_of(*workload, run == check_command ? Engine::checker : Engine::native),
                  setting);
}

std::string Command::usage() const {
  constexpr std::array spellings = {"", " WHAT", " [TOPIC]", " FILE...", " [clear]"};
  return std::string(name) + spellings.at(static_cast<size_t>(operands));
}

Document overview() {
  Document help;
  help.paragraph(
      "shmlab measures, predicts and checks contention in PostgreSQL-style shared memory.");
  help.preformatted("usage: shmlab COMMAND [WHAT] [--SETTING VALUE[,VALUE...]]...");
  Table table = {{{"", Column::key}, {"", Column::text}}};
  for (const Command& command : commands()) {
    table.rows.push_back({command.usage(), std::string(command.summary)});
  }
  help.table(std::move(table));
  help.paragraph("WHAT is a workload (" + join(workload_names()) +
                 "), a study, a wait event or a scenario file.");
  help.preformatted(
      "shmlab compare lock --lwlock spinlock,cas,atomic --clients 1,2,8\n"
      "shmlab compare lwlock-cas --output result.md\n"
      "shmlab compare LWLock:LockManager\n"
      "shmlab run lock --help       # the settings of one workload\n"
      "shmlab list                  # workloads, studies and other topics");
  help.paragraph(
      "Exit status: 0 success; 1 a violation or a failed run; 2 a wrong command, setting or file; "
      "130 interrupted.");
  return help;
}

const std::vector<Command>& commands() {
  using namespace setting;
  using enum Operands;
  // clang-format off
  static const std::vector<Command> list = {
      {"run", what, "measure one configuration and show where the time went", run_command, {&format, &output, &details, &rank, &columns, &shard, &timeline, &save_trace}},
      {"compare", what, "measure every combination of the lists, and judge them", run_command, {&format, &output, &details, &rank, &columns, &shard}},
      {"check", what, "explore schedules for a violation", check_command, {&format, &output, &details, &shard}},
      {"attach", what, "run clients against a running daemon", attach_command, {&format, &output, &details, &rank, &columns, &socket, &timeline}},
      {"status", none, "show what a running daemon is doing", status_command, {&format, &socket}},
      {"top", none, "watch a running daemon; q leaves", top_command, {&socket}},
      {"stop", none, "stop a running daemon and its clients", stop_command, {&socket}},
      {"report", files, "join saved results and show them again", report_command, {&format, &output, &details, &rank, &columns, &baseline}},
      {"calibrate", none, "measure this host and write a machine file for the model", calibrate_command, {&latency, &sockets, &output}},
      {"cache", action, "list or clear the builds and clusters that 'server' keeps", cache_command},
      {"list", topic, "list workloads, studies, wait events, machines, settings or strategies", list_command, {&format}},
  };
  // clang-format on
  return list;
}

int run_command_line(int argc, char* const* argv) {
  // The shells' completions and the build call these two.
  const std::string_view service = argc > 2 ? argv[1] : "";
  if (service == "--complete") return print(completions({argv + 2, argv + argc})), 0;
  if (service == "--manual") return print(manual_page(argv[2])), 0;
  Arguments arguments = parse_arguments(argc, argv);
  std::vector<std::string>& words = arguments.words;
  if (!words.empty() && words.front() == "help") {
    arguments.help = true;
    words.erase(words.begin());
  }
  if (arguments.version) return print("shmlab " SHMLAB_VERSION "\n"), 0;
  if (words.empty()) {
    if (arguments.help) return print(as_text(overview(), wants_colour())), 0;
    std::fputs(as_text(overview()).c_str(), stderr);
    return 2;
  }
  const Command& command = command_named(words.front());
  words.erase(words.begin());
  if (arguments.help) return print(as_text(help_for(command, words), wants_colour())), 0;
  check_usage(command, arguments);
  return command.run(arguments);
}

}  // namespace shmlab
