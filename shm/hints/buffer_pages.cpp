#include "shm/hints/buffer_pages.hpp"

#include "shm/registry/hints.hpp"

namespace shmlab {

BufferPages::BufferPages(Segment& segment)
    : pool(segment.part<BufferPool>()),
      strategy(segment.settings().choice("hints")),
      header_has_lock_bit(HeaderRegistry::visit(
          segment.settings().choice("header"),
          []<typename S>(std::type_identity<S>) { return !S::has_spinlock; })),
      header_lock(segment.catalog().lock("BufferHeader")),
      setting_hints(segment.catalog().wait_event("SettingHints")),
      room(segment.standing() ? pool.size() / 2 : pool.size()),
      room_taken(segment.layout().one<cpu::Atomic<uint32_t>>("BufferPagesTaken")),
      pages_(segment.layout().records("BufferPage", HeapPage::shape(), pool.size(),
                                      segment.standing() ? Paging::sparse : Paging::dense)) {
  HintsRegistry::visit(strategy, [&]<typename S>(std::type_identity<S>) {
    if constexpr (requires { typename S::PerBuffer; }) {
      Shape shape = strategy_shape<typename S::PerBuffer>();
      states_ = segment.layout().records(S::region, shape.pad_to(cpu::line_bytes), pool.size());
    }
  });
}

void BufferPages::check_at_rest(Violations& violations) const {
  if (room_taken->peek() == 0) return;
  violations.push_back({"buffer-state", fmt::format("{} pages of hints tables were left behind",
                                                    room_taken->peek())});
}

}  // namespace shmlab
