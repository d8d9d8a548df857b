// Writing and flushing. Whoever gets WALWrite flushes all that has been copied. The others wait for
// the lock to be free without taking it, and then usually find their work done: group commit.
#include "shm/locks/latch.hpp"
#include "shm/registry/wal-insert.hpp"
#include "shm/stats/io_time.hpp"
#include "shm/wal/user.hpp"

namespace shmlab {

void WalUser::flush(WalPosition end) {
  WalPosition target = end;
  while (flushed_ < end) {
    if (wal.has_atomic_positions) load_results();
    if (flushed_ >= end) break;
    with_requests([&](WalRequests& requests) { target = std::max(target, requests.write.get()); });
    if (flushed_ >= end) break;
    // Not under WALWrite: an inserter may need that lock to free a buffer.
    const WalPosition copied = wait_for_insertions(target);
    if (!wal.write_lock[0].acquire_or_wait(client)) continue;
    load_results();
    if (flushed_ < end) write(copied, true);
    wal.write_lock[0].release(client);
  }
  if (wal.device->durable.get() < end)
    fail("wal", "a flush to {} returned before it was made", end);
}

bool WalUser::is_flushed(WalPosition end) {
  if (flushed_ < end) refresh();
  return flushed_ >= end;
}

void WalUser::flush_later(WalPosition end) {
  wal.info_lock[0].acquire(client);
  if (!wal.has_atomic_positions) load_results();
  const bool hibernates = wal.requests->writer_hibernates.get();
  const bool is_latest = wal.requests->async_commit.get() < end;
  if (is_latest) wal.requests->async_commit.set(end);
  wal.info_lock[0].release(client);

  if (wal.has_atomic_positions && !is_latest) return;
  if (!hibernates) {
    if (wal.has_atomic_positions) load_results();
    const WalPage backlog = wal.has_atomic_positions ? wal.flush_after_pages : 1;
    if (wal.page_of(end) < wal.page_of(flushed_) + backlog) return;
  }
  // Relaxed: a writer that is missed as it starts has its timer.
  if (const ProcNumber writer = wal.writer->load(cpu::relaxed); writer != no_proc) {
    set_latch(client, writer);
  }
}

WalUser::Round WalUser::write_in_background(bool sync_is_due) {
  WalPosition target = no_wal_position;
  with_requests([&](WalRequests& requests) { target = requests.write.get(); });
  target = wal.start_of(wal.page_of(target));
  if (target <= flushed_) {
    with_requests([&](WalRequests& requests) { target = requests.async_commit.get(); });
  }
  if (target <= flushed_) return Round::idle;

  const bool sync =
      sync_is_due || wal.page_of(target) >= wal.page_of(flushed_) + wal.flush_after_pages;
  if (wal.copies_in_parallel) wait_for_insertions(target);
  wal.write_lock[0].acquire(client, Mode::exclusive);
  load_results();
  if (written_ < target || (sync && flushed_ < target)) write(target, sync);
  wal.write_lock[0].release(client);
  prepare_free_buffers();
  return sync ? Round::synced : Round::wrote;
}

// Returns how far the log is completely copied, which is at least `target`.
WalPosition WalUser::wait_for_insertions(WalPosition target) {
  if (!wal.copies_in_parallel) {
    // Here every position that anyone knows of has been copied, so a busy lock loses only a gain.
    const LwLock lock = wal.insert_lock(0).lock;
    if (!lock.try_acquire(client, Mode::exclusive)) return target;
    const WalPosition end = reserved();
    lock.release(client);
    return end;
  }
  cpu::Atomic<WalPosition>& known = wal.results->copied;
  if (wal.has_atomic_positions) {
    // PostgreSQL's read with a full barrier is an addition of nothing, so it takes the line.
    if (const WalPosition copied = known.fetch_add(0); copied >= target) return copied;
  }
  // First, so that every insertion before it already holds its lock.
  WalPosition copied = reserved();
  for (uint32_t index = 0; index < wal.insert_lock_count(); ++index) {
    std::optional<WalPosition> shown = ProgressLock::unknown;
    while (shown && *shown < target) shown = wal.insert_lock(index).wait_for_change(client, *shown);
    copied = std::min(copied, shown.value_or(copied));
  }
  if (!wal.has_atomic_positions) return copied;
  WalPosition seen = known.load();
  while (seen < copied && !known.compare_exchange(seen, copied)) continue;
  return std::max(seen, copied);
}

WalPosition WalUser::reserved() const {
  return WalInsertRegistry::visit(wal.strategy, [&]<typename S>(std::type_identity<S>) {
    return S::reserved(wal.reservations, client);
  });
}

// Under WALWrite, with the results loaded.
void WalUser::write(WalPosition end, bool sync) {
  if (written_ < end) {
    hand_to_device(end);
    written_ = end;
  }
  if (sync && flushed_ < written_) {
    spend_io_time(client, wal.statistics.sync, sync_time);
    wal.device->durable.set(wal.device->reader.position);
    flushed_ = written_;
    client.count(wal.statistics.flushes);
  }
  // Release, both: our reads of the buffers come before their reuse, and written before flushed.
  const auto publish = [&] {
    wal.results->written.store(written_, cpu::release);
    wal.results->flushed.store(flushed_, cpu::release);
  };
  wal.info_lock[0].acquire(client);
  if (!wal.has_atomic_positions) publish();
  raise(wal.requests->write, written_);
  wal.info_lock[0].release(client);
  if (wal.has_atomic_positions) publish();
}

void WalUser::hand_to_device(WalPosition end) const {
  // Estimates of a write to the kernel's cache. They cover its reads of the buffers, so only the
  // checker is shown those.
  constexpr Nanoseconds call_ns = 2 * microsecond;
  constexpr Nanoseconds page_ns = 2 * microsecond;
  const Wait wait(client, wal.statistics.write);
  const WalPage pages = wal.page_of(end - 1) - wal.page_of(written_) + 1;
  cpu::compute(call_ns + static_cast<Nanoseconds>(pages) * page_ns);
  for (WalPosition from = written_; client.checking() && from < end;) {
    const WalPosition stop = std::min(end, wal.start_of(wal.page_of(from) + 1));
    cpu::touch(wal.word_at(from), stop - from, cpu::Access::read);
    from = stop;
  }
  if (!wal.read_buffers(wal.device->reader, end)) {
    fail("wal", "WAL was written with a gap or a wrong word at {}", wal.device->reader.position);
  }
}

// Acquire, both: they pair with write(). Up to PostgreSQL 16 the caller holds WalInfo or WALWrite.
void WalUser::load_results() {
  flushed_ = wal.results->flushed.load(cpu::acquire);
  written_ = wal.results->written.load(cpu::acquire);
  ensure(flushed_ <= written_, "more WAL seems flushed than written");
}

void WalUser::refresh() {
  if (wal.has_atomic_positions) return load_results();
  with_requests([](WalRequests& /*requests*/) {});
}

}  // namespace shmlab
