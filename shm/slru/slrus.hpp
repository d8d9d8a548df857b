// The segment's SLRUs.
#pragma once

#include "shm/slru/commit_log.hpp"
#include "shm/slru/parents.hpp"
#include "shm/slru/settings.hpp"

namespace shmlab {

struct Slrus : Part {
  explicit Slrus(Segment& segment);

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;

  CommitLog commit_log;
  Parents parents;
};

}  // namespace shmlab
