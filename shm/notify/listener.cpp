#include "shm/notify/listener.hpp"

#include "shm/registry/notify.hpp"

namespace shmlab::notify {
namespace {

constexpr Nanoseconds skip_entry_time = 3;
constexpr Nanoseconds deliver_entry_time = 25;

EntryHeader header_at(const char* entry, Position at, Position head) {
  EntryHeader header;
  std::memcpy(&header, entry, sizeof header);
  if (header.bytes < entry_bytes_min || header.bytes % entry_align != 0 ||
      header.bytes > at.room() || at.after_entry(header.bytes) > head) {
    fail("notify-queue", "no entry starts at offset {} of page {}", at.offset(), at.page());
  }
  return header;
}

}  // namespace

Listener::Listener(const Queue& queue, Client& client, DatabaseId database, Deliver deliver)
    : queue_(queue),
      client_(client),
      database_(database),
      deliver_(std::move(deliver)),
      page_copy_(queue_page_bytes + 2) {  // Two zero bytes end the texts of any entry.
  take_signal();                          // One meant for the last process with this number.
}

void Listener::listen(std::string_view channel) {
  queue_.lock_out_all(client_);
  const Position start = starting_position();
  const bool behind = start != queue_.head();
  slot_ = queue_.take_slot(client_);
  slot().database.set(database_);
  slot().position.set(start);
  slot().wakeup_pending.set(false);
  if (queue_.traits_.channel_index) queue_.channels_.add(slot_, key_of(database_, channel));
  queue_.admit_all(client_);
  if (behind) read();  // With no channel yet, this only skips what has already committed.
  channel_ = channel;
}

// A listener of another database may have skipped a running transaction of ours.
Position Listener::starting_position() const {
  const Position tail = queue_.tail();
  Position start = tail;
  queue_.for_each_listener(client_, [&](Slot& other) {
    if (other.database.get() == database_) start = std::max(start, other.position.get());
  });
  if (queue_.open_->database.get() == database_) {
    const uint64_t open_from = queue_.open_->first_entry_byte.get();
    ensure(start.bytes_after({}) <= open_from || tail.bytes_after({}) > open_from,
           "a new listener starts beyond a running transaction of its database");
  }
  return start;
}

void Listener::unlisten() {
  channel_ = {};
  queue_.lock_out_all(client_);
  const bool its_turn = moves_tail({slot().position.get(), slot().wakeup_pending.get()});
  if (queue_.traits_.channel_index) queue_.channels_.remove(slot_);
  queue_.give_back_slot(slot_);
  // The last one empties the queue, so that the next run on this segment inherits no backlog.
  const bool was_last = queue_.slots_.index->listener_count.get() == 0;
  queue_.admit_all(client_);
  slot_ = no_slot;
  if (its_turn || was_last) queue_.move_tail(client_);
}

// Relaxed: the caller resets its latch first, and read() takes the locks that the sender took.
bool Listener::take_signal() const {
  cpu::Atomic<bool>& raised = queue_.signals_[client_.number()].raised;
  if (!raised.load(cpu::relaxed)) return false;
  raised.store(false, cpu::relaxed);
  return true;
}

bool Listener::moves_tail(const Progress& progress) const {
  return NotifyRegistry::visit(queue_.strategy_, [&]<typename S>(std::type_identity<S>) {
    return S::reader_moves_tail(queue_, progress);
  });
}

void Listener::read() {
  const LwLock lock = queue_.queue_lock();
  const bool announces = queue_.traits_.channel_index;
  lock.acquire(client_, Mode::shared);
  const Progress progress = {slot().position.get(), slot().wakeup_pending.get()};
  const Position head = queue_.head_for_reader(client_);
  if (progress.was_pending) slot().wakeup_pending.set(false);
  if (announces && progress.from != head) slot().advancing.set(true);
  lock.release(client_);
  if (progress.from == head) return;
  ensure(progress.from < head, "a listener is beyond the head of the notify queue");

  queue_.procarray_.take_snapshot(client_, snapshot_);
  Position at = progress.from;
  while (at != head && read_page(at, head)) {
  }
  queue_.procarray_.end_transaction(client_, no_xid);

  lock.acquire(client_, Mode::shared);
  ensure(slot().position.get() == progress.from, "a listener was moved while it was reading");
  ensure(queue_.tail() <= progress.from, "the tail of the notify queue has passed a listener");
  slot().position.set(at);
  if (announces) slot().advancing.set(false);
  const bool its_turn = moves_tail(progress);
  lock.release(client_);
  if (its_turn) queue_.move_tail(client_);
}

// Returns false if it stopped in front of a transaction that is still running.
bool Listener::read_page(Position& at, Position head) {
  const Pages& pages = queue_.pages_;
  const Position end = std::min(head, Position(at.page() + 1, 0));
  pages.lock().acquire(client_, Mode::shared);
  Frame& frame = pages.find(at.page());
  cpu::read_bytes(&page_copy_[at.offset()], &frame.bytes[at.offset()], end.bytes_after(at));
  pages.lock().release(client_);

  const Nanoseconds now = cpu::now();
  while (at != end) {
    const char* const entry = &page_copy_[at.offset()];
    const EntryHeader header = header_at(entry, at, head);
    cpu::account(skip_entry_time);
    if (header.database == database_) {
      if (snapshot_.sees_as_running(header.xid)) return false;
      const Outcome outcome = frame.outcome_of(at).get();
      if (outcome.stamp != Outcome::aborted) {
        deliver_entry(header, entry + sizeof header, outcome, now);
      }
    }
    at = at.after_entry(header.bytes);
  }
  return true;
}

void Listener::deliver_entry(const EntryHeader& header, const char* texts, const Outcome& outcome,
                             Nanoseconds now) const {
  const std::string_view channel = texts;
  if (channel != channel_) return;
  cpu::account(deliver_entry_time);
  deliver_({.database = header.database,
            .sender = header.sender,
            .channel = channel,
            .payload = texts + channel.size() + 1,
            .stamp = outcome.stamp,
            .delay = now - outcome.ended_at});
}

void Listener::check_lag(Position reached) const {
  if (!queue_.traits_.bounds_lag) return;
  const Position at = slot().position.peek();  // With such a strategy, nobody else moves it.
  if (at < reached && reached.pages_after(at) >= queue_.cleanup_pages_) {
    fail("notify-queue", "was left asleep {} pages behind, where it holds the tail back",
         reached.pages_after(at));
  }
}

}  // namespace shmlab::notify
