// The heavyweight lock on "database 0", which puts all notifying commits in one order. Unlike an
// LWLock it is handed to the longest waiter, so it idles while that process wakes up.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/locks/lwlock/sleeping.hpp"

namespace shmlab::notify {

class CommitLock {
 public:
  // pg_stat_activity shows its waiters as "object".
  CommitLock(Layout& layout, ProcNumber proc_count)
      : id_(layout.catalog().lock("object (NotifyCommit)"), 0, Mode::exclusive),
        manager_(layout, "LockManager"),
        line_(layout.one<Line>("NotifyCommitLock")),
        waiters_(layout.array<Waiter>("NotifyCommitWaiter", proc_count)) {}

  void acquire(Client& client) const {
    client.stats_of(id_).acquires.add(1);
    Waiter& self = waiters_[client.number()];
    manager_[0].acquire(client, Mode::exclusive);
    const ProcNumber ahead = line_->last.get();
    line_->last.set(client.number());
    if (ahead != no_proc) {
      waiters_[ahead].next.set(client.number());
      self.granted.store(false, cpu::relaxed);  // Relaxed: under the manager's lock.
    }
    manager_[0].release(client);
    if (ahead != no_proc) {
      // Acquire: pairs with release(), and shows us all that the last holder did.
      sleep_until_released(client, Wait(client, id_),
                           [&] { return self.granted.load(cpu::acquire); });
    }
    client.note_held(id_);
  }

  void release(Client& client) const {
    client.note_released(id_);
    Waiter& self = waiters_[client.number()];
    manager_[0].acquire(client, Mode::exclusive);
    const ProcNumber next = self.next.get();
    (next == no_proc ? line_->last : self.next).set(no_proc);
    manager_[0].release(client);
    if (next == no_proc) return;
    waiters_[next].granted.store(true, cpu::release);  // Release: see acquire().
    client.proc(next).semaphore.post();
  }

  bool at_rest() const { return line_->last.peek() == no_proc; }

 private:
  // The holder comes first in the line. The links are guarded by the manager's lock.
  struct Line {
    cpu::Plain<ProcNumber> last;
    SHMLAB_FIELDS(last)
  };
  struct alignas(cpu::line_bytes) Waiter {
    cpu::Plain<ProcNumber> next;
    cpu::Atomic<bool> granted;
    SHMLAB_FIELDS(next, granted)
  };

  LockId id_;
  LwLocks manager_;
  Line* line_;
  Array<Waiter> waiters_;
};

}  // namespace shmlab::notify
