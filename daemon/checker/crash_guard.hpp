// A wrong algorithm may follow a wild index. That must end the schedule, not the checker.
#pragma once

#include <array>
#include <csignal>

#include "config/base/descriptor.hpp"

namespace shmlab::checker {

// While it lives, a fault calls `handler` on a stack of its own. The handler may jump away.
class CrashGuard {
 public:
  explicit CrashGuard(void (*handler)(int)) {
    const stack_t stack = {.ss_sp = stack_.bytes().data(), .ss_size = stack_.bytes().size()};
    checked(sigaltstack(&stack, &stack_before_), "set a signal stack");
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    for (size_t index = 0; index < faults.size(); ++index) {
      sigaction(faults[index], &action, &actions_before_[index]);
    }
  }
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard() {
    for (size_t index = 0; index < faults.size(); ++index) {
      sigaction(faults[index], &actions_before_[index], nullptr);
    }
    sigaltstack(&stack_before_, nullptr);
  }

 private:
  static constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE};

  Mapping stack_ = Mapping::anonymous(size_t{256} << 10);
  stack_t stack_before_ = {};
  std::array<struct sigaction, faults.size()> actions_before_ = {};
};

}  // namespace shmlab::checker
