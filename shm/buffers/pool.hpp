// The buffer pool, as it lies in the segment. A process works on it through a BufferUser.
#pragma once

#include <span>

#include "shm/buffers/mapping.hpp"
#include "shm/buffers/replacement.hpp"
#include "shm/core/summary.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

// Who writes a dirty page.
enum class Writer : uint8_t { backend, bgwriter, checkpointer };

class BufferPool : public Part {
 public:
  explicit BufferPool(Segment& segment);

  struct Statistics {
    CounterId hits;
    CounterId misses;
    CounterId evictions;
    CounterId ring_reuses;
    std::array<CounterId, 3> writes;  // By Writer.
    CounterId hibernations;
    CounterId checkpoints;
    DerivedId hit_ratio;
    DerivedId ticks_per_allocation;
    std::vector<DerivedId> contents;
    EventId background_idle;
    EventId pin;
    EventId io_wait;
    EventId read;
    EventId write;
    EventId mapping;
  };

  uint32_t size() const { return descriptors.size(); }

  const Descriptors descriptors;
  const BufferMapping mapping;
  const Replacement replacement;
  const Statistics statistics;
  const uint8_t alloc_strategy;
  // Background processes serve every run, and write as slowly as the one that started last.
  cpu::Observed<Nanoseconds>* const background_write_time;

  // Fills a pool that no process has used yet, in the order given.
  void install(std::span<const Resident> residents) const;
  void summarise_hits(const Summary& summary) const;
  void summarise_replacement(const Summary& summary) const;  // The sweep, and what it left.

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;
};

}  // namespace shmlab
