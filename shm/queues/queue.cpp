#include "shm/queues/queue.hpp"

#include "shm/locks/latch.hpp"

namespace shmlab {

QueueStats::QueueStats(Catalog& catalog)
    : latch_sets(catalog.counter({"latch_sets", Better::less})),
      latch_signals(catalog.counter({"latch_signals", Better::less})),
      wakeups(catalog.counter({"wakeups", Better::less})),
      wait_to_send(catalog.wait_event("MessageQueueSend")),
      wait_to_receive(catalog.wait_event("MessageQueueReceive")),
      wait_for_attach(catalog.wait_event("MessageQueueInternal")) {}

cpu::Plain<ProcNumber>& QueueEnd::process_at(Side side) const {
  return side == Side::sender ? queue_.attachment->sender : queue_.attachment->receiver;
}

const cpu::Plain<ProcNumber>& QueueEnd::peer_field() const {
  return process_at(side_ == Side::sender ? Side::receiver : Side::sender);
}

void QueueEnd::attach() {
  lock();
  process_at(side_).set(client_->number());
  peer_ = peer_field().get();
  unlock();
  if (peer_ != no_proc) wake(peer_);
}

void QueueEnd::mark_detached() {
  open_ = false;
  lock();
  // Release: a peer that sees the flag without the spinlock also sees our last counter.
  queue_.attachment->detached.store(true, cpu::release);
  peer_ = peer_field().get();
  unlock();
  wake_peer();
}

void QueueEnd::look_for_peer() {
  lock();
  peer_ = peer_field().get();
  unlock();
}

void QueueEnd::wake_peer() {
  if (!raise_ready_flag()) return;
  if (peer_ == no_proc) look_for_peer();
  if (peer_ != no_proc) wake(peer_);
}

// Returns false if the flag was up already: whoever raised it sets the latch.
bool QueueEnd::raise_ready_flag() const {
  if (queue_.ready_word == nullptr || side_ == Side::receiver) return true;
  cpu::fence();  // Pairs with the one in Inbox::take_ready().
  // Relaxed: the fence above orders it.
  if ((queue_.ready_word->load(cpu::relaxed) & queue_.ready_bit) != 0) return false;
  queue_.ready_word->fetch_or(queue_.ready_bit);
  return true;
}

void QueueEnd::wake(ProcNumber process) const {
  const cpu::Traceless traceless;
  const LatchSet outcome = set_latch(*client_, process);
  client_->count(queue_.stats.latch_sets);
  if (outcome >= LatchSet::signalled) client_->count(queue_.stats.latch_signals);
  if (outcome == LatchSet::woke_owner) client_->count(queue_.stats.wakeups);
}

void QueueEnd::wait() {
  if (peer_ == no_proc) look_for_peer();
  const QueueStats& stats = queue_.stats;
  const EventId for_work = side_ == Side::sender ? stats.wait_to_send : stats.wait_to_receive;
  sleep(peer_ == no_proc ? stats.wait_for_attach : for_work);
}

void QueueEnd::sleep(EventId event) const {
  const cpu::Traceless traceless;
  wait_latch(*client_, event);
  reset_latch(*client_);
}

}  // namespace shmlab
