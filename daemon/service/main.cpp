#include "client/report/reference.hpp"
#include "config/base/errors.hpp"
#include "config/settings/command_settings.hpp"
#include "config/settings/flags.hpp"
#include "config/settings/scenario.hpp"
#include "daemon/service/daemon.hpp"

namespace shmlab {
namespace {

int daemon_main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--private") return serve_private();
  const Arguments arguments = parse_arguments(argc, argv);
  if (arguments.help || arguments.version) {
    fmt::print("{}", arguments.help ? as_text(daemon_help()) : "shmlabd " SHMLAB_VERSION "\n");
    return 0;
  }
  for (const Given& flag : arguments.flags) {
    const Setting& setting = setting_named(flag.name);
    if (setting.scope == Scope::command && !daemon_takes(setting)) {
      throw UserError("--{} has no effect on a daemon", flag.name);
    }
  }
  if (arguments.words.size() > 1) throw UserError("unexpected word '{}'", arguments.words[1]);
  std::vector<Given> given;
  if (!arguments.words.empty()) given = load_daemon_file(arguments.words[0]);
  given.insert(given.end(), arguments.flags.begin(), arguments.flags.end());
  std::string socket;
  for (const Given& entry : given) {
    if (entry.name == setting::socket.name) socket = entry.text;
  }
  return serve_standing(resolve_segment(given), socket);
}

}  // namespace
}  // namespace shmlab

int main(int argc, char** argv) {
  return shmlab::run_program("shmlabd", [&] { return shmlab::daemon_main(argc, argv); });
}
