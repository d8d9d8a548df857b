// For a ring whose size is a power of two.
#pragma once

#include <cstddef>
#include <cstdint>

namespace shmlab {

struct MaskRingIndex {
  static size_t offset(uint64_t position, size_t ring_bytes) { return position & (ring_bytes - 1); }
};

}  // namespace shmlab
