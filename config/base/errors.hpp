#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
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

}  // namespace shmlab
