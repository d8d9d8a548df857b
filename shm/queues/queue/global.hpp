// One ring for all senders. The 2017 thread names the idea; the protocol is ours.
//
// A sender writes a whole message under the spinlock. If the ring fills first, it becomes the
// owner, and sleeps without the lock until the receiver has made room. Other senders wait in a list
// meanwhile. The owner, when done, wakes the first of them, who wakes the next after its own
// message. Waking them all would send a thousand processes after a quarter of a ring.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

struct GlobalCounters {
  cpu::Atomic<uint64_t> bytes_read;
  cpu::Atomic<uint64_t> bytes_written;
  // The rest is guarded by the spinlock.
  cpu::Plain<ProcNumber> owner;
  cpu::Plain<uint32_t> first_waiting;
  cpu::Plain<uint32_t> last_waiting;
  cpu::Plain<uint32_t> waiting_count;
  cpu::Plain<uint32_t> detached_count;
  SHMLAB_FIELDS(bytes_read, bytes_written, owner, first_waiting, last_waiting, waiting_count,
                detached_count)
};

class GlobalEnd : public CountingEnd<AcquireRelease> {
 protected:
  GlobalEnd(Client& client, const Queue& queue, Side side) : CountingEnd(client, queue, side) {
    attach();
  }

  GlobalCounters& shared() const { return counters<GlobalCounters>(); }

  // With the spinlock held. Gives no_proc if nobody waits.
  ProcNumber take_first_waiting() const {
    const uint32_t count = shared().waiting_count.get();
    if (count == 0) return no_proc;
    WaitingSender& first = queue_.waiting[shared().first_waiting.get()];
    const ProcNumber process = first.process.get();
    first.process.set(no_proc);
    shared().first_waiting.set(first.next.get());
    shared().waiting_count.set(count - 1);
    return process;
  }

  // For one who leaves, and so breaks the chain of wake-ups.
  void wake_all_waiting() const {
    for (size_t turn = 0; turn < queue_.waiting.size(); ++turn) {
      lock();
      const ProcNumber process = take_first_waiting();
      unlock();
      if (process == no_proc) return;
      wake(process);
    }
  }
};

class GlobalWriter : public GlobalEnd {
 public:
  GlobalWriter(Client& client, const Queue& queue, uint32_t sender_index)
      : GlobalEnd(client, queue, Side::sender), index_(sender_index) {}

 protected:
  uint32_t sender_index() const { return index_; }

  // Takes the spinlock. Each way out of the message releases it.
  Transfer begin_message() {
    lock();
    // Relaxed, both: they change only under the spinlock.
    const bool detached = queue_.attachment->detached.load(cpu::relaxed);
    position_ = shared().bytes_written.load(cpu::relaxed);
    if (!detached && may_write()) return Transfer::done;
    unlock();
    return detached ? Transfer::detached : Transfer::would_block;
  }

  // Acquire: the receiver has finished with the bytes up to its counter.
  Seen see_read() const { return {shared().bytes_read.load(cpu::acquire), false}; }
  static void before_copy() {}
  static void piece_written() {}

  void ring_full() {
    publish(shared().bytes_written);
    shared().owner.set(client().number());
    unlock();
    turn_ = Turn::owning;
    wake_peer();
  }

  Transfer end_message(Flush /*flush*/) {
    publish(shared().bytes_written);
    if (turn_ == Turn::owning) shared().owner.set(no_proc);
    const ProcNumber next = turn_ == Turn::none ? no_proc : take_first_waiting();
    unlock();
    turn_ = Turn::none;
    wake_peer();
    if (next != no_proc) wake(next);
    return Transfer::done;
  }

  static Transfer flush() { return Transfer::done; }

  // The last sender ends the queue. So does an owner: nothing can follow half a message.
  void close() {
    lock();
    const uint32_t detached_count = shared().detached_count.get() + 1;
    shared().detached_count.set(detached_count);
    unlock();
    open_ = false;
    if (turn_ == Turn::owning || detached_count == queue_.waiting.size()) mark_detached();
    if (turn_ != Turn::none) wake_all_waiting();
  }

 private:
  enum class Turn : uint8_t { none, waited, owning };

  // Joins the list if not. A listed sender stays put until it is woken, to keep the chain whole.
  bool may_write() {
    if (turn_ == Turn::owning) return true;
    WaitingSender& self = queue_.waiting[index_];
    if (turn_ == Turn::waited && self.process.get() != no_proc) return false;
    if (shared().owner.get() == no_proc) return true;
    const uint32_t count = shared().waiting_count.get();
    (count == 0 ? shared().first_waiting : queue_.waiting[shared().last_waiting.get()].next)
        .set(index_);
    shared().last_waiting.set(index_);
    shared().waiting_count.set(count + 1);
    self.process.set(client().number());
    turn_ = Turn::waited;
    return false;
  }

  uint32_t index_;
  Turn turn_ = Turn::none;
};

// Frees space as lazy-consume does.
class GlobalReader : public GlobalEnd {
 public:
  GlobalReader(Client& client, const Queue& queue) : GlobalEnd(client, queue, Side::receiver) {}

 protected:
  void begin_message() {
    if (pending() > ring().quarter()) give_back();
  }
  Seen see_written(size_t /*needed*/) const { return see(shared().bytes_written); }
  static void piece_read() {}

  void ring_empty() {
    if (pending() > 0) give_back();
  }

  void close() {
    mark_detached();
    wake_owner();
    wake_all_waiting();
  }

  uint64_t written_seen_ = 0;

 private:
  void give_back() {
    publish(shared().bytes_read);
    wake_owner();
  }

  void wake_owner() const {
    lock();
    const ProcNumber owner = shared().owner.get();
    unlock();
    if (owner != no_proc) wake(owner);
  }
};

struct GlobalQueue : QueueDefaults {
  using Counters = GlobalCounters;
  using Sender = FramedSender<GlobalWriter>;
  using Receiver = FramedReceiver<GlobalReader>;
  static constexpr bool shared_by_senders = true;
};

}  // namespace shmlab
