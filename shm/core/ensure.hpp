// A broken invariant ends the process that saw it, and so the run, in every build.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace shmlab {

struct Broken : std::runtime_error {
  Broken(const char* violation_kind, const std::string& message)
      : std::runtime_error(message), kind(violation_kind) {}
  const char* kind;
};

// Arguments are taken by value, so that the caller's own stay in registers.
template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const char* kind,
                                                 fmt::format_string<Args...> format, Args... args) {
  throw Broken(kind, fmt::format(format, std::move(args)...));
}

inline void ensure(bool holds, const char* what_went_wrong) {
  if (!holds) [[unlikely]] {
    fail("invariant", "{}", what_went_wrong);
  }
}

}  // namespace shmlab
