#include "client/traces/load.hpp"

namespace shmlab {

PageInputFile load_page_input(const Settings& settings) {
  if (!settings.has("trace") && !settings.has("preload")) return {};
  throw RunError("this build cannot read traces");
}

}  // namespace shmlab
