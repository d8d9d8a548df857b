#include "shm/buffers/pool.hpp"
#include "shm/core/part.hpp"
#include "shm/hints/buffer_pages.hpp"
#include "shm/notify/queue.hpp"
#include "shm/procarray/procarray.hpp"
#include "shm/test_locks/test_locks.hpp"

namespace shmlab {
namespace {

template <typename T>
PartMaker maker() {
  return {T::name,
          [](Segment& segment) -> std::unique_ptr<Part> { return std::make_unique<T>(segment); }};
}

}  // namespace

const std::vector<PartMaker>& part_makers() {
  static const std::vector<PartMaker> makers = {
      maker<TestLwLocks>(), maker<TestSpinLocks>(), maker<ProcArray>(),
      maker<BufferPool>(),  maker<BufferPages>(),   maker<notify::Queue>(),
  };
  return makers;
}

}  // namespace shmlab
