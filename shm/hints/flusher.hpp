// Goes round a table and writes its dirty pages, up to `io-depth` at a time: FlushBuffer, cut into
// the steps before and after an asynchronous write.
#pragma once

#include "shm/hints/bounce_pool.hpp"
#include "shm/hints/device.hpp"
#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

// What a flusher needs of the strategy. None of it is on a scanner's path.
struct FlushStrategy {
  static FlushStrategy of(const BufferPages& pages);

  bool checksums;
  bool holds_hints_back;
  WriteSource source;
  Mode mode;
  void (*lock)(PinnedPage&, Mode);
  void (*unlock)(PinnedPage&);
  bool (*start_write)(PinnedPage&);
};

// What all flushers of a run have in common.
struct FlushPlan {
  FlushPlan(Layout& layout, const Settings& settings, const Segment& segment);

  FlushStrategy strategy;
  uint32_t flusher_count;
  uint32_t depth;
  Device::Plan device;
  BouncePool bounce_pool;
  HistogramId waits;               // Before a page may be written.
  HistogramId waits_cut_short;     // Those of them that ended because the scanners stopped.
  Array<HeapPage> private_copies;  // Each is one flusher's; here, the model can charge for them.
  cpu::Atomic<uint32_t>* scanners_left;
  CounterId bytes_copied;
  EventId idle;
};

class Flusher {
 public:
  Flusher(const HintTable& table, const FlushPlan& plan, BufferUser& user, uint32_t index);

  // Until the scanners stop. Under the checker, for this many batches instead.
  void run(uint64_t checked_batches);

 private:
  bool wanted() const;
  bool write_batch();
  bool add_to_batch(uint32_t block);
  HeapPage* take_source(const PinnedPage& page) const;
  void prepare(PinnedPage& page, uint32_t block, HeapPage& source) const;
  void finish(PinnedPage& page, const PageWrite& write) const;

  const HintTable& table_;
  const FlushPlan& plan_;
  const FlushStrategy& strategy_;
  BufferUser& user_;
  uint32_t index_;
  uint32_t next_block_;
  Device device_;
  std::vector<PinnedPage> pages_;
  std::vector<PageWrite> writes_;  // One for each of pages_.
};

}  // namespace shmlab
