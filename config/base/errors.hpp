#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace shmlab {

// A wrong command, setting or input file: exit status 2.
struct UserError : std::runtime_error {
  template <typename... Args>
  explicit UserError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The request was right but could not be carried out: exit status 1.
struct RunError : std::runtime_error {
  template <typename... Args>
  explicit RunError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Passes a system call's result through, or throws "cannot <action>: <errno text>".
template <typename Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw RunError("cannot {}: {}", action, std::strerror(errno));
  return result;
}

int exit_status_of(const std::exception& error);

// Runs a program's body. An exception is printed under the program's name and gives the exit
// status.
int run_program(std::string_view name, const std::function<int()>& body);

void warn(std::string_view text);  // One line, to standard error.

}  // namespace shmlab
