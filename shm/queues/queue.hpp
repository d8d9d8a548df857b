// One queue as a process sees it, and what its two ends do alike under every strategy: attach,
// wake each other, wait and detach.
#pragma once

#include "shm/locks/spinlock.hpp"
#include "shm/queues/message.hpp"
#include "shm/registry/ring-index.hpp"

namespace shmlab {

struct Ring {
  std::byte* data;
  size_t bytes;
  uint8_t index_strategy;

  size_t quarter() const { return bytes / 4; }
  size_t offset(uint64_t position) const {
    return RingIndexRegistry::visit(index_strategy, [&]<typename I>(std::type_identity<I>) {
      return I::offset(position, bytes);
    });
  }
};

struct Attachment {
  // Each is set once, under the queue's spinlock.
  cpu::Plain<ProcNumber> receiver;
  cpu::Plain<ProcNumber> sender;
  cpu::Atomic<bool> detached;
  SHMLAB_FIELDS(receiver, sender, detached)
};

// Each has one writer, and only grows. As in PostgreSQL, they share the spinlock's cache line.
struct ByteCounters {
  cpu::Atomic<uint64_t> bytes_read;
  cpu::Atomic<uint64_t> bytes_written;
  SHMLAB_FIELDS(bytes_read, bytes_written)
};

// A sender's place in the list of those that wait for a shared queue. Guarded by its spinlock.
struct WaitingSender {
  cpu::Plain<ProcNumber> process;  // no_proc while it is not listed.
  cpu::Plain<uint32_t> next;
  SHMLAB_FIELDS(process, next)
};

struct QueueStats {
  explicit QueueStats(Catalog& catalog);

  CounterId latch_sets;
  CounterId latch_signals;  // Sets that entered the kernel.
  CounterId wakeups;        // Signals that found the owner asleep.
  EventId wait_to_send;
  EventId wait_to_receive;
  EventId wait_for_attach;
};

struct Queue {
  SpinLock lock;
  Attachment* attachment;
  std::byte* counters;  // The strategy's.
  Ring ring;
  QueueStats stats;
  Array<WaitingSender> waiting;       // One for each sender of a shared queue.
  cpu::Atomic<uint64_t>* ready_word;  // Null unless the receiver wants to be told where to look.
  uint64_t ready_bit;
};

enum class Side : bool { receiver, sender };

class QueueEnd {
 public:
  Client& client() const { return *client_; }
  const Ring& ring() const { return queue_.ring; }
  bool is_open() const { return open_; }

  // After would_block: sleeps until it is worth trying again.
  void wait();

 protected:
  QueueEnd(Client& client, const Queue& queue, Side side)
      : client_(&client), queue_(queue), side_(side) {}

  template <typename Counters = ByteCounters>
  Counters& counters() const {
    return *reinterpret_cast<Counters*>(queue_.counters);
  }
  void lock() const {
    const cpu::Traceless traceless;
    queue_.lock.acquire(*client_);
  }
  void unlock() const { queue_.lock.release(*client_); }

  void attach();
  void mark_detached();
  // Takes the spinlock to ask. PostgreSQL does so for every message up to 10.
  void look_for_peer();
  // Call after publishing. A peer that has yet to attach will see the work when it does.
  void wake_peer();
  void wake(ProcNumber process) const;
  // Waits for the latch and resets it.
  void sleep(EventId event) const;

  Client* client_;
  Queue queue_;
  Side side_;
  ProcNumber peer_ = no_proc;
  bool open_ = true;

 private:
  cpu::Plain<ProcNumber>& process_at(Side side) const;
  const cpu::Plain<ProcNumber>& peer_field() const;
  bool raise_ready_flag() const;
};

}  // namespace shmlab
