#include "shm/buffers/pool.hpp"

namespace shmlab {
namespace {

constexpr const char* background_idle_event = "BgwriterMain";

BufferPool::Statistics register_statistics(Catalog& catalog) {
  return {.hits = catalog.counter("hits"),
          .misses = catalog.counter("misses"),
          .evictions = catalog.counter("evictions"),
          .ring_reuses = catalog.counter("ring_reuses"),
          .writes = {catalog.counter("writes_by_backends"), catalog.counter("writes_by_bgwriter"),
                     catalog.counter("writes_by_checkpointer")},
          .hibernations = catalog.counter("bgwriter_hibernations"),
          .checkpoints = catalog.counter("checkpoints"),
          .background_idle = catalog.wait_event(background_idle_event),
          .pin = catalog.wait_event("BufferPin"),
          .io_wait = catalog.wait_event("BufferIO"),
          .read = catalog.wait_event("DataFileRead"),
          .write = catalog.wait_event("DataFileWrite"),
          .mapping = catalog.lock("BufferMapping")};
}

}  // namespace

BufferPool::BufferPool(Segment& segment)
    : descriptors(segment.layout(), segment.procs().count()),
      mapping(segment.layout()),
      replacement(segment.layout(), descriptors, segment.procs().count()),
      statistics(register_statistics(segment.catalog())),
      alloc_strategy(segment.settings().choice("alloc")),
      background_write_time(
          segment.layout().one<cpu::Observed<Nanoseconds>>("BackgroundWriteTime")) {}

void BufferPool::initialise(const PageInput& /*input*/) {
  mapping.initialise();
  replacement.initialise(0);
}

void BufferPool::install(std::span<const Resident> residents) const {
  ensure(residents.size() <= size(), "more pages were installed than the pool holds");
  constexpr size_t ahead = 16;
  for (BufferId buffer = 0; buffer < residents.size(); ++buffer) {
    if (buffer + ahead < residents.size()) {
      mapping.prefetch_bucket(PageKey(residents[buffer + ahead].tag));
    }
    descriptors.install(buffer, residents[buffer]);
    mapping.install(PageKey(residents[buffer].tag), buffer);
  }
  replacement.initialise(static_cast<BufferId>(residents.size()));
}

void BufferPool::summarise(Trial& trial) const {
  Figures& metrics = trial.metrics;
  const auto add_ratio = [&](const char* metric, double part, double whole) {
    metrics[metric] = whole > 0 ? part / whole : 0;
  };
  add_ratio("hit_ratio", metrics["hits"], metrics["hits"] + metrics["misses"]);
  add_ratio("ticks_per_allocation", metrics["ticks"], metrics["allocations"]);
  descriptors.describe(metrics);
  metrics.erase("buffers_pinned");
  trial.waits_ns.erase(background_idle_event);  // It holds nobody up.
}

void BufferPool::check_at_rest(Violations& violations) const {
  descriptors.check_at_rest(violations);
  mapping.check_at_rest(descriptors, violations);
  replacement.check_at_rest(violations);
}

void BufferPool::describe(Figures& figures) const {
  descriptors.describe(figures);
  replacement.describe(figures);
}

}  // namespace shmlab
