#include "config/errors.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::sim {

Trial predict(const Settings& /*settings*/, const PageInput& /*input*/, uint32_t /*trial_number*/) {
  throw UserError("this build has no machine model");
}

}  // namespace shmlab::sim
