// `count-only`: a trace's hits and misses, without the locks that several processes would need.
#include "client/workloads/buffers/foresight.hpp"
#include "client/workloads/buffers/spec.hpp"
#include "client/workloads/pool/pool_workload.hpp"
#include "config/base/errors.hpp"

namespace shmlab {
namespace {

class CountingWorkload : public PoolWorkload {
 public:
  explicit CountingWorkload(const RunContext& context)
      : PoolWorkload(context), pace_(context.pace) {
    if (context.segment.standing())
      throw UserError("count-only needs a pool of its own, and so cannot attach");
  }

  void run(Client& client, const Process& process) const override {
    constexpr size_t batch_requests = 2048;
    const std::vector<BufferId> victims = foreseen_victims(settings_, input_);
    PrivatePool pool(pool_.size(), pool_.replacement.queued());
    pool.foreseen_victims = victims;
    std::span<const uint32_t> left = input_.requests;
    std::vector<PageRequest> batch;
    for (Pacer pacer(client, pace_, process.index); pacer.next() && !left.empty();) {
      batch.resize(std::min(batch_requests, left.size()));
      for (size_t i = 0; i < batch.size(); ++i) batch[i].tag = page_tag(input_relation_, left[i]);
      left = left.subspan(batch.size());
      const uint64_t misses = pool.misses();
      const uint64_t evictions = pool.evictions();
      pool.play(batch);
      client.count(pool_.statistics.misses, pool.misses() - misses);
      client.count(pool_.statistics.hits, batch.size() - (pool.misses() - misses));
      client.count(pool_.statistics.evictions, pool.evictions() - evictions);
      client.stats().ops.add(batch.size() - 1);  // The pacer counts the batch as one.
      pacer.leave_untimed();
    }
    pool_.install(pool.contents());  // To be checked and described like any other.
  }

  void summarise(const Summary& summary) const override {
    PoolWorkload::summarise(summary);
    // Only the shared pool counts these steps.
    for (const char* name :
         {"allocations", "freelist_allocations", "ticks", "ticks_per_allocation"})
      summary.trial.metrics.erase(name);
  }

 private:
  std::vector<Resident> warm_contents() const override { return {}; }

  Pace pace_;
};

}  // namespace

std::unique_ptr<Workload> make_counting_workload(const RunContext& context) {
  return make_workload<CountingWorkload>(context);
}

}  // namespace shmlab
