#include "shm/notify/queue.hpp"

#include "shm/locks/latch.hpp"
#include "shm/registry/notify.hpp"
#include "shm/registry/slots.hpp"

namespace shmlab::notify {
namespace {

// PostgreSQL deletes whole files of 32 pages. A small queue needs smaller steps, or it would be
// full of pages that everybody has read.
uint64_t first_page_of_file(uint64_t page, uint64_t capacity) {
  const uint64_t file_pages = std::clamp<uint64_t>(capacity / 8, 1, 32);
  return page - page % file_pages;
}

}  // namespace

Queue::Queue(Segment& segment)
    : procarray_(segment.part<ProcArray>()),
      strategy_(segment.settings()[setting::notify]),
      slots_strategy_(segment.settings()[setting::slots]),
      traits_(NotifyRegistry::visit(strategy_,
                                    []<typename S>(std::type_identity<S>) { return S::traits; })),
      cleanup_pages_(segment.settings()[setting::cleanup_pages]),
      first_backend_(segment.procs().first_backend),
      queue_lock_(segment.layout(), "NotifyQueue"),
      tail_lock_(segment.layout(), "NotifyQueueTail"),
      commit_lock_(segment.layout(), segment.procs().count()),
      control_(segment.layout().one<Control>("NotifyControl")),
      open_(segment.layout().one<OpenTransaction>("NotifyOpenTransaction")),
      slots_{segment.layout().one<SlotIndex>("NotifySlotIndex"),
             segment.layout().array<Slot>("NotifySlot", segment.procs().count() - first_backend_)},
      channels_(segment.layout(), traits_.channel_index ? slots_.size() : 0),
      signals_(segment.layout().array<Signal>("NotifySignal", segment.procs().count())),
      pages_(segment.layout(), segment.settings()[setting::queue_pages]),
      exclusive_acquires_(segment.catalog().counter({"exclusive_acquires", Better::less})),
      slots_visited_(segment.catalog().counter({"slots_visited", Better::less})),
      signals_sent_(segment.catalog().counter({"signals", Better::less})),
      tail_scans_(segment.catalog().counter({"tail_scans", Better::less})),
      pages_deleted_(segment.catalog().counter({"queue_pages_deleted"})),
      fillers_(segment.catalog().counter({"fillers"})),
      fill_warnings_(segment.catalog().counter({"half_full_warnings", Better::less})),
      queue_bytes_max_(segment.catalog().maximum({"queue_bytes_max", Better::less, Unit::bytes})) {
  if (!traits_.split_locks) return;
  write_lock_ = LwLocks(segment.layout(), "NotifyQueueWrite");
  head_lock_ = SpinLocks(segment.layout(), "NotifyQueueHead");
}

void Queue::initialise(const PageInput& /*input*/) { pages_.initialise(); }

void Queue::lock_exclusive(Client& client, LwLock lock) const {
  client.count(exclusive_acquires_);
  lock.acquire(client, Mode::exclusive);
}

void Queue::lock_out_all(Client& client) const {
  if (traits_.split_locks) lock_exclusive(client, write_lock_[0]);
  lock_exclusive(client, queue_lock());
}

void Queue::admit_all(Client& client) const {
  queue_lock().release(client);
  if (traits_.split_locks) write_lock_[0].release(client);
}

Position Queue::head_for_reader(Client& client) const {
  if (traits_.split_locks) head_lock_[0].acquire(client);
  const Position position = head();
  if (traits_.split_locks) head_lock_[0].release(client);
  return position;
}

void Queue::publish_head(Client& client, Position head) const {
  if (traits_.split_locks) head_lock_[0].acquire(client);
  control_->head.set(head);
  if (traits_.split_locks) head_lock_[0].release(client);
  client.raise(queue_bytes_max_, head.bytes_after(tail()));
}

void Queue::scan(Client& client, const SlotVisitor& visit) const {
  struct {
    uint32_t listeners = 0;
    bool complete = true;
  } seen;
  const SlotVisitor counting = [&seen, &visit](Slot& slot) {
    ++seen.listeners;
    return seen.complete = visit(slot);
  };
  client.count(slots_visited_,
               SlotsRegistry::visit(slots_strategy_, [&]<typename S>(std::type_identity<S>) {
                 return S::scan(slots_, counting);
               }));
  const uint32_t expected = slots_.index->listener_count.get();
  if (seen.complete && seen.listeners != expected) {
    fail("notify-queue", "a scan found {} of {} listeners", seen.listeners, expected);
  }
}

SlotNumber Queue::take_slot(const Client& client) const {
  const SlotNumber number =
      SlotsRegistry::visit(slots_strategy_, [&]<typename S>(std::type_identity<S>) {
        return S::take(slots_, client.number() - first_backend_ + 1);
      });
  ensure(slots_[number].owner.get() == no_proc, "two listeners share a slot");
  slots_[number].owner.set(client.number());
  slots_.index->listener_count.set(slots_.index->listener_count.get() + 1);
  return number;
}

void Queue::give_back_slot(SlotNumber number) const {
  slots_[number].owner.set(no_proc);
  slots_.index->listener_count.set(slots_.index->listener_count.get() - 1);
  SlotsRegistry::visit(slots_strategy_,
                       [&]<typename S>(std::type_identity<S>) { S::give_back(slots_, number); });
}

Slowest Queue::slowest(Client& client) const {
  Slowest slowest = {head()};
  for_each_listener(client, [&](Slot& slot) {
    if (const Position at = slot.position.get(); at < slowest.position) slowest = {at, &slot};
  });
  return slowest;
}

void Queue::wake(Client& client, const Targets& targets) const {
  client.count(signals_sent_, targets.size());
  for (const ProcNumber target : targets) {
    signals_[target].raised.store(true, cpu::relaxed);  // Relaxed: the latch publishes it.
    set_latch(client, target);
  }
}

void Queue::move_tail(Client& client) const {
  client.count(tail_scans_);
  Targets laggards;
  lock_out_all(client);
  const Position new_tail = NotifyRegistry::visit(
      strategy_,
      [&]<typename S>(std::type_identity<S>) { return S::find_tail(*this, client, laggards); });
  ensure(new_tail >= tail(), "the tail of the notify queue has passed a listener");
  control_->tail.set(new_tail);
  const uint64_t keep_from = first_page_of_file(new_tail.page(), pages_.capacity());
  const bool deletes = keep_from > control_->stop_page.get();
  admit_all(client);
  wake(client, laggards);
  if (deletes) delete_pages_before(client, keep_from);
}

// The tail is stored first, so that no new listener starts on these pages, and the stop page last,
// so that no sender counts on their frames too soon.
void Queue::delete_pages_before(Client& client, uint64_t page) const {
  tail_lock_[0].acquire(client, Mode::exclusive);
  if (const uint64_t oldest = control_->stop_page.get(); oldest < page) {
    pages_.lock().acquire(client, Mode::exclusive);
    for (uint64_t old = oldest; old < page; ++old) pages_.remove(old);
    pages_.lock().release(client);
    lock_out_all(client);
    control_->stop_page.set(page);
    admit_all(client);
    client.count(pages_deleted_, page - oldest);
  }
  tail_lock_[0].release(client);
}

void Queue::check_at_rest(Violations& violations) const {
  const auto expect = [&](bool holds, const char* otherwise) {
    if (!holds) violations.push_back({"notify-queue", otherwise});
  };
  const SlotIndex& index = *slots_.index;
  const auto is_free = [](const Slot& slot) { return slot.owner.peek() == no_proc; };
  expect(index.listener_count.peek() == 0 && index.first.peek() == no_slot &&
             index.last.peek() == no_slot && std::ranges::all_of(slots_.slots, is_free) &&
             channels_.at_rest(),
         "a listener is still registered after all have left");
  expect(commit_lock_.at_rest() && open_->database.get() == no_database,
         "a notifying transaction is still open after all senders have left");
  const Position tail = control_->tail.peek();
  expect(control_->stop_page.peek() <= tail.page() && tail <= control_->head.peek(),
         "the tail of the notify queue is not between its oldest page and its head");
}

void Queue::describe(Figures& figures) const {
  const Position tail = control_->tail.peek();
  const Position head = std::max(control_->head.peek(), tail);  // Read without the lock.
  figures["notify_listeners"] = slots_.index->listener_count.peek();
  figures["notify_head_page"] = static_cast<double>(head.page());
  figures["notify_queue_bytes"] = static_cast<double>(head.bytes_after(tail));
  figures["notify_queue_percent"] =
      100.0 * static_cast<double>(head.pages_after(tail)) / static_cast<double>(pages_.capacity());
}

}  // namespace shmlab::notify
