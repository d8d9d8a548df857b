#include "config/base/errors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "config/base/text.hpp"

namespace shmlab {

// Otherwise the next file opened would take a closed one's number, and get what is written to it.
// Writing a result to a closed output must still fail.
static void fill_closed_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int exit_status_of(const std::exception& error) {
  return dynamic_cast<const UserError*>(&error) != nullptr ? 2 : 1;
}

int run_program(std::string_view name, const std::function<int()>& body) {
  fill_closed_standard_descriptors();
  try {
    return body();
  } catch (const std::exception& error) {
    const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string line =
        fmt::format("{}: {}\n", name, out_of_memory ? "out of memory" : error.what());
    std::fputs(line.c_str(), stderr);
    return exit_status_of(error);
  }
}

void warn(std::string_view text) {
  std::fputs(("shmlab: warning: " + printable(text) + "\n").c_str(), stderr);
}

}  // namespace shmlab
