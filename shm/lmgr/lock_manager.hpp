// The lock manager, as it lies in the segment. LockUser is one process's way into it.
#pragma once

#include "shm/lmgr/fast_path.hpp"
#include "shm/lmgr/settings.hpp"
#include "shm/lmgr/table.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

struct LockManager : Part {
  explicit LockManager(Segment& segment);

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;

  uint32_t database;  // Its OID, which decides the partition of each relation.
  FastPath fast_path;
  LockTable table;
  std::array<EventId, 3> events;  // By the kind of tag.
  CounterId fast_path_locks;
  CounterId table_locks;
  CounterId transfers;
};

}  // namespace shmlab
