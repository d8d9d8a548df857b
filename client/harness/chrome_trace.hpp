// A run's timeline logs as Chrome trace JSON, which Perfetto opens.
#pragma once

#include <string>
#include <vector>

#include "client/harness/workload.hpp"
#include "shm/core/timeline.hpp"

namespace shmlab {

struct ProcessTimeline {
  Process process;
  std::span<const TimelineEvent> events;  // Unused ones, at the end, are zeroed.
};

// Ends where the first log ran out, so that a gap in any track always means "nothing happened".
std::string chrome_trace(const std::vector<ProcessTimeline>& timelines, const Catalog& catalog,
                         Nanoseconds begin, Nanoseconds end, Engine engine);

}  // namespace shmlab
