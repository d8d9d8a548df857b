#include "client/native/pinning.hpp"

#include <numa.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "client/native/host_files.hpp"
#include "config/base/errors.hpp"

namespace shmlab {

std::vector<CpuPlace> allowed_cpu_places() {
  std::vector<CpuPlace> places;
  for (const int cpu : allowed_cpus()) {
    const std::string siblings = read_kernel_file(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    places.push_back({.cpu = cpu,
                      .node = numa_available() < 0 ? 0 : numa_node_of_cpu(cpu),
                      .core = siblings.empty() ? cpu : std::stoi(siblings)});
  }
  return places;
}

std::vector<int> pinning_order(std::vector<CpuPlace> places, Pin policy) {
  std::ranges::sort(places, {},
                    [](const CpuPlace& p) { return std::tuple(p.node, p.core, p.cpu); });
  if (policy == Pin::scatter) {
    std::map<int, int> taken_in_core;
    std::map<std::pair<int, int>, int> taken_in_node;  // By node and rank among siblings.
    std::map<int, std::pair<int, int>> turn;
    for (const CpuPlace& place : places) {
      const int sibling = taken_in_core[place.core]++;
      turn[place.cpu] = {sibling, taken_in_node[{place.node, sibling}]++};
    }
    std::ranges::stable_sort(places, {}, [&](const CpuPlace& place) { return turn[place.cpu]; });
  }
  std::vector<int> order(places.size());
  std::ranges::transform(places, order.begin(), &CpuPlace::cpu);
  return order;
}

void pin_to(int cpu) {
  bitmask* const mask = numa_bitmask_setbit(numa_allocate_cpumask(), static_cast<unsigned>(cpu));
  const int result = numa_sched_setaffinity(0, mask);
  numa_free_cpumask(mask);
  checked(result, fmt::format("pin a process to CPU {}", cpu));
}

}  // namespace shmlab
