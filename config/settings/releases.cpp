#include "config/settings/releases.hpp"

namespace shmlab {

Settings::Values release_settings(std::string_view release) {
  Settings::Values values;
  for (const std::string& step : choices_of(setting::postgres)) {
    for (const Module* module : modules_of(nullptr)) {
      for (const ReleaseChange& change : module->releases) {
        if (change.release == step)
          values[change.setting] = parse_value(*change.setting, change.value);
      }
    }
    if (step == release) break;
  }
  return values;
}

}  // namespace shmlab
