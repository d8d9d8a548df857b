#include "daemon/service/host_load.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "client/native/host_files.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {
namespace {

Nanoseconds tick() { return second / sysconf(_SC_CLK_TCK); }

}  // namespace

HostLoad HostLoad::read() {
  HostLoad load;
  const std::vector<int> cpus = allowed_cpus();
  std::istringstream lines(read_kernel_file("/proc/stat"));
  load.time = cpu::now();
  for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
    if (line[3] == ' ') continue;  // The sum over all CPUs.
    std::istringstream fields(line.substr(3));
    int number = 0;
    std::array<int64_t, 8> ticks = {};  // user nice system idle iowait irq softirq steal
    fields >> number;
    for (int64_t& field : ticks) fields >> field;
    if (!std::ranges::binary_search(cpus, number)) continue;
    load.idle += (ticks[3] + ticks[4]) * tick();
    load.stolen += ticks[7] * tick();
    ++load.cpu_count;
  }
  for (const std::string& group : control_groups("cpu")) {
    const std::string stat = read_kernel_file(group + "/cpu.stat");
    load.throttled +=
        number_after(stat, "throttled_usec") * microsecond + number_after(stat, "throttled_time");
  }
  return load;
}

std::string describe_disturbance(const HostLoad& before, const HostLoad& after, Nanoseconds own_cpu,
                                 int64_t process_count) {
  const Nanoseconds elapsed = after.time - before.time;
  const Nanoseconds capacity = elapsed * after.cpu_count;
  if (capacity <= 0) return "";
  const auto percent = [&](Nanoseconds part) {
    return std::min<int64_t>(100 * part / capacity, 100);
  };

  if (const Nanoseconds lost = after.throttled - before.throttled; lost > elapsed / 100) {
    return fmt::format("a CPU quota throttled the run for {} ms", lost / millisecond);
  }
  // The kernel counts in ticks, so less than one for each CPU and end of the window means nothing.
  const Nanoseconds wanted = elapsed * std::min(process_count, after.cpu_count);
  const Nanoseconds noticeable = std::max(wanted / 20, tick() * after.cpu_count + tick() / 2);
  const Nanoseconds stolen = after.stolen - before.stolen;
  if (stolen > noticeable) {
    return fmt::format("the hypervisor took {}% of the CPU time", percent(stolen));
  }
  // Other load is harmless while it leaves a CPU idle, or if our processes ran all the time anyway.
  const Nanoseconds idle = after.idle - before.idle;
  const Nanoseconds exits = process_count * 200 * microsecond;
  const Nanoseconds foreign = capacity - idle - stolen - own_cpu - exits;
  if (foreign > noticeable && idle < elapsed && own_cpu < wanted - wanted / 20) {
    return fmt::format("other programs used {}% of the CPU time", percent(foreign));
  }
  return "";
}

}  // namespace shmlab
