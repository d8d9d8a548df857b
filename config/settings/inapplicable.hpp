#pragma once

#include "config/base/errors.hpp"

namespace shmlab {

// Thrown by a module's `validate`: this strategy cannot run at this point. It is an error if the
// user named the strategy, and "all" passes over it.
struct Inapplicable : UserError {
  Inapplicable(std::string_view strategy_setting, const std::string& message)
      : UserError("{}", message), setting(strategy_setting) {}

  std::string setting;
};

}  // namespace shmlab
