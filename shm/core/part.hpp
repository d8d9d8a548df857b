#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/files/page_input.hpp"
#include "shm/core/layout.hpp"

namespace shmlab {

class Segment;

using Violations = std::vector<Violation>;
using Figures = std::map<std::string, double>;

// A process's view of one structure that all runs on a segment share, such as the buffer pool. A
// part has `static constexpr std::string_view name`, a constructor from Segment& that only lays it
// out, and a line in parts.cpp. The supervisor makes the calls below: they take no lock, and must
// survive any contents of shared memory.
class Part {
 public:
  virtual ~Part() = default;

  // On zeroed memory whose locks are ready, before any process starts.
  virtual void initialise(const PageInput& /*input*/) {}
  // When the last run has left.
  virtual void check_at_rest(Violations& /*violations*/) const {}
  // The state right now, for `status` and `top`.
  virtual void describe(Figures& /*figures*/) const {}
};

struct PartMaker {
  std::string_view name;
  std::unique_ptr<Part> (*make)(Segment&);
};

// A part may use those before it.
const std::vector<PartMaker>& part_makers();

}  // namespace shmlab
