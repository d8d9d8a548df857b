#include "client/calibrate/calibrate.hpp"

#include <optional>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"

namespace shmlab {

int calibrate_command(const Arguments& arguments) {
  std::optional<OutputFile> file;
  if (arguments.has(setting::output)) file.emplace(arguments.text(setting::output));
  Machine machine = arguments.has(setting::latency)
                        ? machine_from_latencies(arguments.text(setting::latency))
                        : measure_host();
  machine.basis = "calibrated";
  validate(machine);
  const std::string text = to_toml(machine);
  if (file) file->save(text);
  print(text);
  return 0;
}

}  // namespace shmlab
