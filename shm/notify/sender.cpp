#include "shm/notify/sender.hpp"

#include "shm/registry/notify.hpp"

namespace shmlab::notify {
namespace {

constexpr Nanoseconds warning_interval = 5 * second;

ProcNumber owner_of(const Slowest& slowest) {
  return slowest.slot == nullptr ? no_proc : slowest.slot->owner.get();
}

}  // namespace

void Sender::begin(DatabaseId database) {
  written_.database = database;
  written_.channels.clear();
  pending_.clear();
  outcomes_.clear();
  targets_.clear();
  backlog_ = {};
}

bool Sender::notify(std::string_view channel, std::string_view payload) {
  const Pending pending = {channel, payload};
  if (std::ranges::find(pending_, pending) != pending_.end()) return false;
  pending_.push_back(pending);
  if (queue_.traits_.channel_index) written_.channels.push_back(key_of(written_.database, channel));
  return true;
}

void Sender::lock() {
  xid_ = queue_.procarray_.assign_xid(client_);
  queue_.commit_lock_.acquire(client_);
}

bool Sender::append() {
  bool has_room = true;
  for (bool first = true; has_room && !all_appended(); first = false) {
    queue_.lock_exclusive(client_, queue_.senders_lock());
    if (first) {
      ensure(queue_.open_->database.get() == no_database,
             "two running transactions have entries in the notify queue");
      written_.begin = written_.end = queue_.head();
      queue_.open_->first_entry_byte.set(UINT64_MAX);
      queue_.open_->database.set(written_.database);
    }
    ensure(queue_.head() == written_.end, "a transaction's notifications are not contiguous");
    has_room = check_room();
    if (has_room) append_page();
    queue_.senders_lock().release(client_);
  }
  return has_room;
}

// There must be a frame for the page after the head's, in case this append fills its own.
bool Sender::check_room() {
  Queue::Control& control = *queue_.control_;
  const uint64_t capacity = queue_.pages_.capacity();
  if (written_.end.page() + 1 - control.stop_page.get() >= capacity) {
    backlog_.level = Backlog::Level::full;
    return false;
  }
  if (2 * written_.end.pages_after(queue_.tail()) < capacity) return true;
  const Nanoseconds now = cpu::now();
  if (now < control.next_warning_at.get()) return true;
  control.next_warning_at.set(now + warning_interval);
  client_.count(queue_.fill_warnings_);
  if (queue_.traits_.split_locks) queue_.lock_exclusive(client_, queue_.queue_lock());
  backlog_ = {Backlog::Level::half_full, owner_of(queue_.slowest(client_))};
  if (queue_.traits_.split_locks) queue_.queue_lock().release(client_);
  return true;
}

void Sender::append_page() {
  const Pages& pages = queue_.pages_;
  Position& head = written_.end;
  const uint64_t page = head.page();
  pages.lock().acquire(client_, Mode::exclusive);
  Frame& frame = pages.find(page);
  while (!all_appended() && head.page() == page) {
    const Pending& next = pending_[outcomes_.size()];
    const uint32_t bytes = entry_bytes(next.channel.size(), next.payload.size());
    if (bytes <= head.room()) {
      write_entry(frame, next, bytes);
      head = head.after_entry(bytes);
    } else {
      const EntryHeader filler = {head.room(), no_database, no_xid, no_proc};
      cpu::write_bytes(&frame.bytes[head.offset()], &filler, sizeof filler);
      client_.count(queue_.fillers_);
      head = head.after_entry(filler.bytes);
    }
  }
  if (head.page() != page) pages.add(head.page());
  queue_.publish_head(client_, head);
  pages.lock().release(client_);
}

// The page was zeroed, so each text already has its zero byte after it.
void Sender::write_entry(Frame& frame, const Pending& pending, uint32_t bytes) {
  char* const entry = &frame.bytes[written_.end.offset()];
  const EntryHeader header = {bytes, written_.database, xid_, client_.number()};
  cpu::touch(entry, bytes, cpu::Access::write);
  std::memcpy(entry, &header, sizeof header);
  char* const channel_end = std::ranges::copy(pending.channel, entry + sizeof header).out;
  std::ranges::copy(pending.payload, channel_end + 1);
  if (outcomes_.empty()) queue_.open_->first_entry_byte.set(written_.end.bytes_after({}));
  outcomes_.push_back(&frame.outcome_of(written_.end));
}

void Sender::commit(std::span<const uint64_t> stamps) {
  ensure(all_appended() && stamps.size() == pending_.size(), "committed without all its entries");
  end_transaction(stamps);
}

void Sender::end_transaction(std::span<const uint64_t> stamps) {
  committed_ = !stamps.empty();
  const Nanoseconds now = cpu::now();
  for (size_t entry = 0; entry < outcomes_.size(); ++entry) {
    outcomes_[entry]->set({committed_ ? stamps[entry] : Outcome::aborted, now});
  }
  queue_.open_->database.set(no_database);
  queue_.procarray_.end_transaction(client_, xid_);
}

Backlog Sender::finish() {
  queue_.commit_lock_.release(client_);
  if (backlog_.level == Backlog::Level::full) {
    make_room();
    return backlog_;
  }
  if (committed_) signal_listeners();
  if (NotifyRegistry::visit(queue_.strategy_, [&]<typename S>(std::type_identity<S>) {
        return S::sender_moves_tail(queue_, written_, targets_);
      })) {
    queue_.move_tail(client_);
  }
  return backlog_;
}

void Sender::signal_listeners() {
  queue_.lock_exclusive(client_, queue_.senders_lock());
  NotifyRegistry::visit(queue_.strategy_, [&]<typename S>(std::type_identity<S>) {
    S::choose(queue_, client_, written_, targets_);
  });
  queue_.senders_lock().release(client_);
  queue_.wake(client_, targets_);
}

// Every strategy relies on commits to get the tail moved, and a full queue allows none.
void Sender::make_room() {
  queue_.lock_out_all(client_);
  backlog_.slowest = owner_of(queue_.slowest(client_));
  const Position head = queue_.head();
  queue_.for_each_listener(client_, [&](Slot& slot) {
    if (head.pages_after(slot.position.get()) > 0) targets_.push_back(slot.owner.get());
  });
  queue_.admit_all(client_);
  queue_.wake(client_, targets_);
  queue_.move_tail(client_);
}

}  // namespace shmlab::notify
