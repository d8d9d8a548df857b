#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace shmlab {

// Transaction ids wrap round, as PostgreSQL's do, and skip the values below first_xid.
using Xid = uint32_t;
constexpr Xid no_xid = 0;
constexpr Xid first_xid = 3;

constexpr bool precedes(Xid a, Xid b) { return static_cast<int32_t>(a - b) < 0; }
constexpr Xid xid_after(Xid xid) { return std::max<Xid>(xid + 1, first_xid); }

// Private to a process. Keep one for its whole life: the `dense` strategy may reuse its contents.
struct Snapshot {
  Xid xmin = no_xid;         // All before it had ended.
  Xid xmax = no_xid;         // None from here on had ended.
  std::vector<Xid> running;  // Those in between that had not, perhaps without the taker's own.
  std::vector<Xid> running_subxids;
  bool overflowed = false;        // Then `running_subxids` is incomplete.
  uint64_t completion_count = 0;  // 0 when it cannot be reused.

  bool spans(Xid xid) const { return !precedes(xid, xmin) && precedes(xid, xmax); }

  // If it has overflowed and spans the XID, that must be a top-level one.
  bool sees_as_running(Xid xid) const {
    if (precedes(xid, xmin)) return false;
    return !precedes(xid, xmax) || std::ranges::find(running, xid) != running.end() ||
           (!overflowed && std::ranges::find(running_subxids, xid) != running_subxids.end());
  }
};

}  // namespace shmlab
