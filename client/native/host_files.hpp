// What the kernel says about this host and its processes. A missing file reads as empty.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace shmlab {

std::string read_kernel_file(const std::string& path);

// The number after `key` in text of "key value" lines, or 0.
int64_t number_after(const std::string& text, std::string_view key);

// The folders of this process's control group for a controller, and of the groups above it.
std::vector<std::string> control_groups(std::string_view controller);

// Throws a RunError, "WHO_NEEDS N MB of memory, but ...", unless the host has that much to give.
void require_memory(uint64_t bytes, std::string_view who_needs);

// The CPUs that this process may run on.
std::vector<int> allowed_cpus();

struct ProcessStatus {
  char state = 'X';  // As in ps; 'X' if there is no such process.
  pid_t parent = 0;

  bool dead() const { return state == 'X' || state == 'Z'; }
  bool stopped() const { return state == 'T' || state == 't'; }
};
ProcessStatus process_status(pid_t pid);

}  // namespace shmlab
