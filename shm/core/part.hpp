#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/files/page_input.hpp"
#include "shm/core/layout.hpp"

namespace shmlab {

class Segment;

// A process's view of one structure that all runs on a segment share, such as the buffer pool. A
// module names it, and its constructor from Segment& only lays it out. The supervisor makes the
// calls below: they take no lock, and must survive any contents of shared memory.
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

// For Module::part.
template <typename PartType>
std::unique_ptr<Part> make_part(Segment& segment) {
  return std::make_unique<PartType>(segment);
}

}  // namespace shmlab
