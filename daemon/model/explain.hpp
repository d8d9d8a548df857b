// Why a prediction came out as it did.
#pragma once

#include "config/settings/module.hpp"
#include "config/wire/findings.hpp"
#include "daemon/model/run_queues.hpp"

namespace shmlab::sim {

// What the lines of a run's memory are called.
class LineNames {
 public:
  virtual ~LineNames() = default;

  virtual void describe(const Line& line,
                        Explanation::Line& entry) const = 0;  // All but its costs.
  virtual std::optional<std::string> structure_of(const Line& line) const = 0;
};

// The lines that have lost the most time, the worst first.
std::vector<Line*> hottest_lines(const Caches& caches, size_t count);

Explanation explain(const Machine& machine, Evidence evidence, const LineNames& names,
                    const Caches& caches, const TimeSplit& client_time, uint64_t accesses);

}  // namespace shmlab::sim
