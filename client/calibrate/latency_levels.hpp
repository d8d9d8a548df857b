// The nested groups of CPUs that a latency matrix shows, such as siblings, clusters and sockets.
#pragma once

#include "client/calibrate/latency_matrix.hpp"

namespace shmlab {

struct LatencyLevel {
  using Pairs = std::vector<LatencyMatrix::Pair>;  // Nearest first.

  std::vector<uint32_t> group_sizes;
  Pairs pairs;   // Those that no lower level joins.
  Pairs remote;  // More of them, in groups that measure like the level above, and set no time.

  double ns() const { return pairs[pairs.size() / 2].ns; }
};

// Nearest first. The last has one group, of all CPUs.
std::vector<LatencyLevel> levels_of(const LatencyMatrix& matrix);

}  // namespace shmlab
