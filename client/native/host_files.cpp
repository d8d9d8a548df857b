#include "client/native/host_files.hpp"

#include <fmt/format.h>
#include <numa.h>

#include <fstream>
#include <sstream>

#include "config/base/errors.hpp"
#include "config/base/units.hpp"

namespace shmlab {

std::string read_kernel_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

int64_t number_after(const std::string& text, std::string_view key) {
  const size_t at = text.find(key);
  return at == std::string::npos ? 0 : std::strtoll(text.c_str() + at + key.size(), nullptr, 10);
}

std::vector<std::string> control_groups(std::string_view controller) {
  std::vector<std::string> folders;
  std::istringstream lines(read_kernel_file("/proc/self/cgroup"));
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    // Version 2 has one tree, on a line that names no controller.
    const bool named = ("," + controllers + ",").find(fmt::format(",{},", controller)) != path.npos;
    if (!controllers.empty() && !named) continue;
    const std::string root = "/sys/fs/cgroup/" + controllers;
    for (; path.size() > 1; path.erase(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

void require_memory(uint64_t bytes, std::string_view who_needs) {
  int64_t available = number_after(read_kernel_file("/proc/meminfo"), "MemAvailable:") * kilobyte;
  for (const std::string& group : control_groups("memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      const int64_t limit = number_after(read_kernel_file(group + file), "");
      if (limit > 0) available = std::min(available, limit);
    }
  }
  if (available == 0 || bytes <= static_cast<uint64_t>(available)) return;
  throw RunError("{} {} MB of memory, but only {} MB of memory is available", who_needs,
                 bytes / megabyte, available / megabyte);
}

std::vector<int> allowed_cpus() {
  bitmask* const mask = numa_allocate_cpumask();
  const int result = numa_sched_getaffinity(0, mask);
  std::vector<int> cpus;
  for (unsigned cpu = 0; cpu < mask->size; ++cpu) {
    if (numa_bitmask_isbitset(mask, cpu) != 0) cpus.push_back(static_cast<int>(cpu));
  }
  numa_free_cpumask(mask);
  checked(result, "learn which CPUs are available");
  return cpus;
}

ProcessStatus process_status(pid_t pid) {
  const std::string text = read_kernel_file(fmt::format("/proc/{}/stat", pid));
  const size_t name_end = text.rfind(')');
  ProcessStatus status;
  if (name_end == std::string::npos) return status;
  std::istringstream(text.substr(name_end + 1)) >> status.state >> status.parent;
  return status;
}

}  // namespace shmlab
