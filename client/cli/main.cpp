#include <csignal>

#include "client/cli/commands.hpp"
#include "config/base/errors.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size is then reported like any other failed write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return shmlab::run_program("shmlab", [&] { return shmlab::run_command_line(argc, argv); });
}
