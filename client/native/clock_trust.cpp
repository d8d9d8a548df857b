#include "client/native/clock_trust.hpp"

#include <fmt/format.h>

#include <sstream>

#include "client/native/host_files.hpp"
#include "shm/cpu/native.hpp"

namespace shmlab {

// Not current_clocksource: a virtual machine may prefer its hypervisor's clock to a sound counter.
std::string trusted_clock_sources() {
  return read_kernel_file("/sys/devices/system/clocksource/clocksource0/available_clocksource");
}

std::optional<std::string> clock_warning(const std::string& sources) {
  if (sources.empty()) return {};
  std::istringstream names(sources);
  for (std::string name; names >> name;) {
    if (name == cpu::native::clock_source) return {};
  }
  return fmt::format(
      "the kernel does not trust the clock that shmlab reads ({}), so measured times and rates may "
      "be wrong",
      cpu::native::clock_source);
}

}  // namespace shmlab
