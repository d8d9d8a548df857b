#include "shm/buffers/pool.hpp"

namespace shmlab {
namespace {

// What the pool holds, both for `status` and for results.
std::vector<std::pair<Metric, uint32_t>> contents_of(const Descriptors::Census& census) {
  std::vector<std::pair<Metric, uint32_t>> contents = {{{"buffers_used"}, census.used},
                                                       {{"buffers_dirty"}, census.dirty}};
  for (size_t count = 0; count < census.by_usage.size(); ++count) {
    contents.emplace_back(Metric{fmt::format("usage_count_{}", count)}, census.by_usage[count]);
  }
  return contents;
}

BufferPool::Statistics register_statistics(Catalog& catalog) {
  std::vector<DerivedId> contents;
  for (const auto& [metric, value] : contents_of({})) contents.push_back(catalog.derived(metric));
  return {.hits = catalog.counter({"hits", Better::more}),
          .misses = catalog.counter({"misses", Better::less}),
          .evictions = catalog.counter({"evictions", Better::less}),
          .ring_reuses = catalog.counter({"ring_reuses"}),
          .writes = {catalog.counter({"writes_by_backends", Better::less}),
                     catalog.counter({"writes_by_bgwriter"}),
                     catalog.counter({"writes_by_checkpointer"})},
          .hibernations = catalog.counter({"bgwriter_hibernations"}),
          .checkpoints = catalog.counter({"checkpoints"}),
          .hit_ratio = catalog.derived({"hit_ratio", Better::more, Unit::share}),
          .ticks_per_allocation = catalog.derived({"ticks_per_allocation", Better::less}),
          .contents = std::move(contents),
          .background_idle = catalog.idle_event("BgwriterMain"),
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
      alloc_strategy(segment.settings()[setting::alloc]),
      background_write_time(
          segment.layout().one<cpu::Observed<Nanoseconds>>("BackgroundWriteTime")) {}

void BufferPool::initialise(const PageInput& /*input*/) {
  mapping.initialise();
  replacement.initialise(0);
  if (replacement.queued() != nullptr) replacement.queued()->initialise();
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
  if (replacement.queued() != nullptr) replacement.queued()->install(residents);
}

void BufferPool::summarise_hits(const Summary& summary) const {
  const double hits = summary[statistics.hits];
  summary.set_quotient(statistics.hit_ratio, hits, hits + summary[statistics.misses]);
}

void BufferPool::summarise_replacement(const Summary& summary) const {
  const double allocations = summary[replacement.allocations()];
  summary.set(statistics.ticks_per_allocation,
              allocations > 0 ? summary[replacement.clock().ticks()] / allocations : 0);
  for (size_t index = 0; const auto& [metric, value] : contents_of(descriptors.census())) {
    summary.set(statistics.contents[index++], value);
  }
}

void BufferPool::check_at_rest(Violations& violations) const {
  descriptors.check_at_rest(violations);
  mapping.check_at_rest(descriptors, violations);
  replacement.check_at_rest(violations);
}

void BufferPool::describe(Figures& figures) const {
  const Descriptors::Census census = descriptors.census();
  for (const auto& [metric, value] : contents_of(census)) figures[metric.name] = value;
  figures["buffers_pinned"] = census.pinned;
  replacement.describe(figures);
}

}  // namespace shmlab
