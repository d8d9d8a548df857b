#include "shm/wal/wal.hpp"

#include "config/settings/resolve.hpp"
#include "shm/buffers/pool_pages.hpp"
#include "shm/registry/wal-insert.hpp"
#include "shm/registry/wal-positions.hpp"
#include "shm/wal/writer.hpp"

namespace shmlab {
namespace {

uint32_t buffer_count(const Settings& settings) {
  return settings.value_or(setting::wal_buffers, std::clamp(pool_pages(settings) / 32, 8U, 2048U));
}

void wal_defaults(Draft& draft) {
  const bool has_several_locks = WalInsertRegistry::visit(
      draft.settings()[setting::wal_insert],
      []<typename S>(std::type_identity<S>) { return S::copies_in_parallel; });
  if (!has_several_locks) draft.drop(setting::wal_insert_locks, "with a single insertion lock");
  if (!draft.checking()) return;
  draft.suggest(setting::wal_insert_locks, "2");
  draft.suggest(setting::wal_buffers, "2");
}

std::vector<Role> wal_background(const Settings& /*settings*/) {
  return {{"walwriter", RoleKind::background, 1, run_wal_writer}};
}

}  // namespace

Wal::Wal(Segment& segment)
    : strategy(segment.settings()[setting::wal_insert]),
      copies_in_parallel(WalInsertRegistry::visit(
          strategy, []<typename S>(std::type_identity<S>) { return S::copies_in_parallel; })),
      has_atomic_positions(WalPositionsRegistry::visit(
          segment.settings()[setting::wal_positions],
          []<typename S>(std::type_identity<S>) { return S::atomic; })) {
  Layout& layout = segment.layout();
  Catalog& catalog = layout.catalog();
  // With pages this small, the few records of a check go round the ring.
  const bool checking = segment.settings().engine() == Engine::checker;
  const size_t page_bytes = checking ? 64 : 8192;
  usable_bytes = page_bytes - page_header_bytes;
  flush_after_pages = checking ? 1 : 128;

  lay_out_insertion(layout);
  info_lock = SpinLocks(layout, "WalInfo");
  mapping_lock = LwLocks(layout, "WALBufMapping");
  write_lock = LwLocks(layout, "WALWrite");
  requests = layout.one<WalRequests>("WalRequests");
  results = layout.one<WalResults>("WalResults");
  writer = layout.one<cpu::Atomic<ProcNumber>>("WalWriter");
  const uint32_t count = buffer_count(segment.settings());
  buffer_pages = layout.array<cpu::Atomic<WalPage>>("WalBufferPages", count);
  buffers = layout.records("WalBuffers", {.bytes = page_bytes, .align = cpu::line_bytes}, count);
  device = layout.one<WalDevice>("WalDevice");
  statistics = {.records = catalog.counter({"wal_records"}),
                .bytes = catalog.counter({"wal_bytes", Better::neither, Unit::bytes}),
                .flushes = catalog.counter({"wal_flushes", Better::less}),
                .buffers_full = catalog.counter({"wal_buffers_full", Better::less}),
                .write = catalog.wait_event("WalWrite"),
                .sync = catalog.wait_event("WalSync"),
                .writer_idle = catalog.idle_event("WalWriterMain")};
}

void Wal::lay_out_insertion(Layout& layout) {
  const uint32_t lock_count =
      copies_in_parallel ? layout.strategies()[setting::wal_insert_locks] : 1;
  Shape lock;
  insert_lock_ = LwLockField(layout, lock, "", "WALInsert");
  progress_offset_ = lock.append("progress", Shape::of<Progress>());
  last_record_offset_ = lock.append("last_record", Shape::of<cpu::Plain<WalPosition>>());
  insert_locks_ = layout.records("WALInsert", lock.pad_to(cpu::apart_bytes), lock_count);

  Shape position = Shape::of<InsertPosition>();
  const SpinLockField guard(layout, position, "lock", "WalInsertPosition");
  const Records positions = layout.records("WalInsertPosition", position, 1);
  const uint32_t link_count = WalInsertRegistry::visit(
      strategy, [&]<typename S>(std::type_identity<S>) { return S::link_count(lock_count); });
  reservations = {Array<InsertPosition>(positions).begin(), guard.of(positions),
                  layout.array<BackLink>("WalBackLinks", link_count)};
}

bool Wal::read_buffers(WalReader& reader, WalPosition end) const {
  while (reader.position < end) {
    const WalPage page = page_of(reader.position);
    if (page_in_buffer_of(page).peek() != page) return false;
    const WalPosition stop = std::min(end, start_of(page + 1));
    for (const WalWord* word = word_at(reader.position); reader.position < stop; ++word) {
      if (!reader.accept(*word)) return false;
    }
  }
  return true;
}

void Wal::initialise(const PageInput& /*input*/) {
  const WalPosition start = start_of(first_page);
  WalInsertRegistry::visit(
      strategy, [&]<typename S>(std::type_identity<S>) { S::initialise(reservations, start); });
  for (auto* position : {&results->copied, &results->written, &results->flushed}) {
    position->init(start);
  }
  results->next_page.init(first_page);
  device->reader = WalReader::starting_at(start);
  device->durable.set(start);
}

WalPosition Wal::reserved_at_rest() const {
  return WalInsertRegistry::visit(strategy, [&]<typename S>(std::type_identity<S>) {
    return S::reserved_at_rest(reservations);
  });
}

void Wal::check_at_rest(Violations& violations) const {
  const WalPosition end = reserved_at_rest();
  const WalPosition written = results->written.peek();
  if (results->flushed.peek() != device->durable.get() || written != device->reader.position ||
      written > end || results->copied.peek() > end) {
    violations.push_back({"wal", "WAL's positions disagree with what was reserved or written"});
  }
  WalReader reader = device->reader;
  if (!read_buffers(reader, end) || reader.record.end != end) {
    violations.push_back({"wal", fmt::format("the log is broken at {}", reader.position)});
  }
  for (uint32_t index = 0; index < insert_lock_count(); ++index) {
    if (insert_lock(index).progress.value.peek() == ProgressLock::unknown) continue;
    violations.push_back({"wal", fmt::format("WALInsert[{}] is free, but shows progress", index)});
    break;
  }
}

void Wal::describe(Figures& figures) const {
  const WalPosition flushed = results->flushed.peek();
  figures["wal_bytes_unflushed"] =
      static_cast<double>(std::max(reserved_at_rest(), flushed) - flushed);
}

const Module wal_module = {.title = wal_title,
                           .uses = {&lwlock_module, &latch_module},
                           .settings = {&setting::wal_insert, &setting::wal_insert_locks,
                                        &setting::wal_positions, &setting::wal_buffers},
                           .releases = {{"9.3", &setting::wal_insert, "single"},
                                        {"9.4", &setting::wal_insert, "spinlock"},
                                        {"best", &setting::wal_insert, "lock-free"},
                                        {"9.3", &setting::wal_insert_locks, "8"},
                                        {"best", &setting::wal_insert_locks, "32"},
                                        {"9.3", &setting::wal_positions, "locked"},
                                        {"17", &setting::wal_positions, "atomic"}},
                           .part = make_part<Wal>,
                           .background = wal_background,
                           .defaults = wal_defaults};

}  // namespace shmlab
