// The 8 kB bodies of the pool's buffers, and whatever the `hints` strategy keeps for each buffer.
#pragma once

#include "shm/buffers/pool.hpp"
#include "shm/hints/page.hpp"
#include "shm/hints/settings.hpp"

namespace shmlab {

class BufferPages : public Part {
 public:
  explicit BufferPages(Segment& segment);

  HeapPage& page(BufferId buffer) const { return pages_.get<HeapPage>(buffer); }
  std::byte* record(BufferId buffer) const { return states_.at(buffer); }

  const BufferPool& pool;
  const uint8_t strategy;
  const EventId header_lock;
  const EventId setting_hints;  // Names the flag in the list of what a process holds.
  // Tables stay pinned, so on a daemon they may take only half of the pool between them.
  const uint32_t room;
  cpu::Atomic<uint32_t>* const room_taken;

  void check_at_rest(Violations& violations) const override;

 private:
  Records pages_;
  Records states_;
};

}  // namespace shmlab
