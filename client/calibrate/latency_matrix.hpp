// The output of the core-to-core-latency program, as its CSV or as it shows on the screen.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shmlab {

struct LatencyMatrix {
  struct Pair {
    double ns;
    uint32_t first;
    uint32_t second;
  };

  uint32_t cpus = 0;
  std::vector<Pair> pairs;  // Those that were measured, nearest first.

  size_t unmeasured_count() const { return size_t{cpus} * (cpus - 1) / 2 - pairs.size(); }
};

LatencyMatrix read_latency_matrix(const std::string& path);

}  // namespace shmlab
