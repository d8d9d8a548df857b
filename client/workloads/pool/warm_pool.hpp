// What a pool holds after a workload has run for a long time. A trial is far too short to get there
// by itself: 8 GB of buffers take a million misses to turn over once.
#pragma once

#include <functional>
#include <vector>

#include "client/workloads/pool/private_pool.hpp"

namespace shmlab {

// Appends some of a workload's requests to the list.
using RequestSource = std::function<void(std::vector<PageRequest>&)>;

// Plays the requests through a private clock until it has settled. Returns its pages in the order
// in which the hand will reach them, with their usage counts.
std::vector<Resident> settled_contents(uint32_t buffer_count, const RequestSource& source);

// The same for a pool with queues that no process has used yet. The requests go through those, and
// the pages come back in the order of their buffers, to be installed.
std::vector<Resident> settle_queues(uint32_t buffer_count, const QueuedPolicy& queued,
                                    const RequestSource& source);

}  // namespace shmlab
