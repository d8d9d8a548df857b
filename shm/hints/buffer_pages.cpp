#include "shm/hints/buffer_pages.hpp"

#include "shm/hints/flusher.hpp"
#include "shm/registry/hints.hpp"

namespace shmlab {

BufferPages::BufferPages(Segment& segment)
    : pool(segment.part<BufferPool>()),
      strategy(segment.settings()[setting::hints]),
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

FlushStrategy FlushStrategy::of(const BufferPages& pages) {
  return HintsRegistry::visit(pages.strategy, []<typename S>(std::type_identity<S>) {
    return FlushStrategy{S::checksums, S::holds_hints_back, S::source,     S::flusher_mode,
                         S::lock,      S::unlock,           S::start_write};
  });
}

std::string_view why_setters_lock(const Settings& settings) {
  return HintsRegistry::visit(settings[setting::hints], []<typename S>(std::type_identity<S>) {
    return S::why_setters_lock;
  });
}

const Module buffer_pages_module = {.title = hints_title,
                                    .uses = {&buffer_pool_module},
                                    .settings = {&setting::hints},
                                    .releases = {{"9.3", &setting::hints, "no-checksum"},
                                                 {"18", &setting::hints, "copy"},
                                                 {"19", &setting::hints, "share-exclusive-batch"}},
                                    .part = make_part<BufferPages>};

}  // namespace shmlab
