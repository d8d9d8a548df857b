#include "client/workloads/pool/warm_pool.hpp"

#include <algorithm>

namespace shmlab {
namespace {

// A pool that rarely misses would take for ever to turn over, and its policy matters little.
std::vector<Resident> settle(uint32_t buffer_count, const QueuedPolicy* queued, double turnovers,
                             const RequestSource& source) {
  constexpr uint64_t requests_per_eviction_max = 16;
  const auto evictions_wanted = static_cast<uint64_t>(turnovers * buffer_count);
  const uint64_t requests_max = std::max<uint64_t>(evictions_wanted, 1) * requests_per_eviction_max;
  const size_t batch = std::min<size_t>(buffer_count, 4096);
  PrivatePool pool(buffer_count, queued);
  pool.staggers_first_pages = true;
  std::vector<PageRequest> requests;
  for (uint64_t played = 0; played < requests_max && pool.evictions() < evictions_wanted;) {
    for (requests.clear(); requests.size() < batch;) source(requests);
    pool.play(requests);
    played += requests.size();
  }
  return pool.contents();
}

}  // namespace

std::vector<Resident> settled_contents(uint32_t buffer_count, const RequestSource& source) {
  return settle(buffer_count, nullptr, 1.5, source);
}

// Most misses pass through a short queue, so the rest of the pool turns over far more slowly.
std::vector<Resident> settle_queues(uint32_t buffer_count, const QueuedPolicy& queued,
                                    const RequestSource& source) {
  return settle(buffer_count, &queued, 12, source);
}

}  // namespace shmlab
