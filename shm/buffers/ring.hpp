// A private ring of buffers, which a large scan or load reuses so as not to flush the whole pool.
#pragma once

#include <algorithm>
#include <vector>

#include "shm/buffers/page.hpp"

namespace shmlab {

class BufferRing {
 public:
  enum class Kind : uint8_t { bulk_read, bulk_write, vacuum };

  BufferRing(Kind kind, uint32_t size_wanted, uint32_t pool_size)
      : kind_(kind), slots_(std::clamp(pool_size / 8, 1U, size_wanted), no_buffer) {}

  // Moves on one slot, and returns what is in it.
  BufferId advance() {
    if (++position_ == slots_.size()) position_ = 0;
    return slots_[position_];
  }
  void fill_slot(BufferId buffer) { slots_[position_] = buffer; }

  // A reader leaves a buffer that has been dirtied to others, since writing it would flush WAL.
  bool rejects_dirty() const { return kind_ == Kind::bulk_read; }

 private:
  Kind kind_;
  std::vector<BufferId> slots_;
  size_t position_ = 0;
};

}  // namespace shmlab
