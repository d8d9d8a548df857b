#include "client/calibrate/calibrate.hpp"

#include <optional>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "config/base/errors.hpp"

namespace shmlab {

int calibrate_command(const Arguments& arguments) {
  std::vector<OutputFile> files;
  for (const std::string& path : arguments.texts(setting::output)) {
    if (is_same_file(path, arguments.text(setting::latency)))
      throw UserError("--output would overwrite the input file {}", path);
    files.emplace_back(path);
  }
  std::optional<uint32_t> sockets;
  if (arguments.has(setting::sockets)) {
    if (!arguments.has(setting::latency))
      throw UserError("--sockets has no effect without --latency");
    sockets =
        setting::sockets.read(parse_value(setting::sockets, arguments.text(setting::sockets)));
  }
  Machine machine = arguments.has(setting::latency)
                        ? machine_from_latencies(arguments.text(setting::latency), sockets)
                        : measure_host();
  machine.basis = "calibrated";
  validate(machine);
  const std::string text = to_toml(machine);
  for (const OutputFile& file : files) file.save(text);
  print(text);
  return 0;
}

}  // namespace shmlab
