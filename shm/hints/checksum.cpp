#include "shm/hints/checksum.hpp"

#include "shm/cpu/vectorised.hpp"

namespace shmlab {

SHMLAB_VECTORISED uint16_t page_checksum(const HeapPage& page, uint32_t block) {
  return compute_checksum(page, block);
}

}  // namespace shmlab
