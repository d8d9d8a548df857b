// Reserving a record's place, finding its buffers and copying it in.
#include "shm/registry/wal-insert.hpp"
#include "shm/wal/user.hpp"

namespace shmlab {

WalPosition WalUser::insert(uint32_t bytes) {
  const auto length =
      static_cast<uint32_t>(round_up(std::max(bytes, WalRecord::bytes_min), sizeof(WalWord)));
  const ProgressLock lock = wal.insert_lock(lock_index_);
  bool at_once = true;
  if (wal.copies_in_parallel) {
    at_once = lock.acquire(client);
  } else {
    lock.lock.acquire(client, Mode::exclusive);
  }
  wal.results->timeline.get();
  const WalRecord record =
      WalInsertRegistry::visit(wal.strategy, [&]<typename S>(std::type_identity<S>) {
        return S::reserve(wal.reservations, client, length);
      });
  copy(record);
  wal.last_record_under(lock_index_).set(record.start);
  wal.copies_in_parallel ? lock.release(client) : lock.lock.release(client);
  if (!at_once) lock_index_ = (lock_index_ + 1) % wal.insert_lock_count();

  if (wal.page_of(record.start) != wal.page_of(record.end)) {
    with_requests([&](WalRequests& requests) { raise(requests.write, record.end); });
  }
  client.count(wal.statistics.records);
  client.count(wal.statistics.bytes, length);
  return record.end;
}

void WalUser::copy(const WalRecord& record) {
  // An estimate of the private work under the lock: turning positions into LSNs, the header's
  // checksum, and a call to copy each piece of the record.
  constexpr Nanoseconds private_ns = 40;
  cpu::account(private_ns);
  for (WalPosition position = record.start; position < record.end;) {
    WalWord* word = find_buffer(position);
    const WalPosition stop = std::min(record.end, wal.start_of(last_page_ + 1));
    cpu::touch(word, stop - position, cpu::Access::write);
    for (; position < stop; position += sizeof(WalWord)) *word++ = record.word_at(position);
  }
}

// A page keeps its buffer until it is written, which waits for this insertion.
WalWord* WalUser::find_buffer(WalPosition position) {
  const WalPage page = wal.page_of(position);
  if (page == last_page_) return wal.word_at(position);
  if (wal.page_in_buffer_of(page).load(cpu::relaxed) == page) {  // Relaxed: the fence follows.
    cpu::fence();  // Pairs with prepare_buffer(): the zeroing comes before our copy.
  } else {
    // Freeing a buffer waits for earlier insertions, so ours must show that it is not one of them.
    if (wal.copies_in_parallel) wal.insert_lock(lock_index_).publish(client, position);
    prepare_buffers(page);
    // Relaxed: whoever prepared it held the lock that we have held since.
    ensure(wal.page_in_buffer_of(page).load(cpu::relaxed) == page,
           "a WAL page lost its buffer while in use");
  }
  last_page_ = page;
  return wal.word_at(position);
}

void WalUser::prepare_buffers(WalPage last) {
  lock_mapping();
  for (WalPage page = wal.results->next_page.get(); page <= last;
       page = wal.results->next_page.get()) {
    const WalPosition old_end = end_of_page_replaced_by(page);
    if (written_ < old_end) {
      with_requests([&](WalRequests& requests) { raise(requests.write, old_end); });
    }
    if (written_ >= old_end) {
      prepare_buffer(page);
      continue;
    }
    unlock_mapping();  // The insertions that we wait for may need it.
    if (wal.copies_in_parallel) wait_for_insertions(old_end);
    wal.write_lock[0].acquire(client, Mode::exclusive);
    load_results();
    if (written_ < old_end) {
      write(old_end, false);
      client.count(wal.statistics.buffers_full);
    }
    wal.write_lock[0].release(client);
    lock_mapping();
  }
  unlock_mapping();
}

void WalUser::prepare_free_buffers() {
  if (!wal.copies_in_parallel) return;
  lock_mapping();
  for (WalPage page = wal.results->next_page.get(); written_ >= end_of_page_replaced_by(page);
       ++page) {
    prepare_buffer(page);
  }
  unlock_mapping();
}

void WalUser::prepare_buffer(WalPage page) {
  cpu::Atomic<WalPage>& entry = wal.page_in_buffer_of(page);
  if (wal.has_atomic_positions) {
    entry.store(0, cpu::relaxed);  // Relaxed: the fence follows.
    cpu::fence(cpu::release);      // For those who read WAL from the buffers, as none here does.
  }
  cpu::touch(wal.buffer_of(page), wal.buffers.stride(), cpu::Access::write);
  std::memset(wal.buffer_of(page), 0, wal.buffers.stride());
  entry.store(page, cpu::release);  // Publishes the zeroing to find_buffer().
  wal.results->next_page.set(page + 1);
}

WalPosition WalUser::end_of_page_replaced_by(WalPage page) const {
  const size_t ring = wal.buffers.size();
  return page < Wal::first_page + ring ? no_wal_position : wal.start_of(page - ring + 1);
}

// With a single insertion lock, that one guards the buffers' pages too.
void WalUser::lock_mapping() const {
  if (wal.copies_in_parallel) wal.mapping_lock[0].acquire(client, Mode::exclusive);
}

void WalUser::unlock_mapping() const {
  if (wal.copies_in_parallel) wal.mapping_lock[0].release(client);
}

}  // namespace shmlab
