// PostgreSQL's condition variable: a list of processes under a spinlock, woken by their latches.
// The race: the condition may change between a waiter's test and its sleep. So a waiter joins the
// list first and tests afterwards, while a waker changes the condition first and then broadcasts.
#pragma once

#include "shm/locks/proc_list.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {

class ConditionVariable {
 public:
  // A process's place on a list, guarded by that list's spinlock.
  struct alignas(cpu::line_bytes) Link {
    cpu::Plain<ProcNumber> next;
    cpu::Plain<ProcNumber> previous;
    cpu::Plain<bool> listed;
    SHMLAB_FIELDS(next, previous, listed)
  };

  struct Links {
    Array<Link> of;

    cpu::Plain<ProcNumber>& next(ProcNumber number) const { return of[number].next; }
    cpu::Plain<ProcNumber>& previous(ProcNumber number) const { return of[number].previous; }

    void place(ProcNumber number, ProcNumber before, ProcNumber after) const {
      previous(number).set(before);
      next(number).set(after);
      of[number].listed.set(true);
    }
  };

  using Waiters = ProcList<Links>;  // Guarded by the spinlock.

  ConditionVariable(SpinLock lock, Waiters& waiters, Array<Link> links)
      : lock_(lock), waiters_(waiters), links_{links} {}

  // Returns once `done()`, which must not use a condition variable itself. The time asleep is
  // charged to `event`. It resets the caller's latch.
  template <typename Done>
  void wait_until(Client& client, EventId event, Done done) const {
    join(client);
    while (!done()) sleep(client, event);
    leave(client);
  }

  // Wakes everyone who was waiting when the call began.
  void broadcast(Client& client) const;

 private:
  void join(Client& client) const;
  void sleep(Client& client, EventId event) const;
  void leave(Client& client) const;

  void remove(ProcNumber number) const;
  ProcNumber pop_front() const;

  SpinLock lock_;
  Waiters& waiters_;
  Links links_;
};

// A condition variable as a member of a record.
class ConditionVariableField {
 public:
  ConditionVariableField() = default;
  ConditionVariableField(Layout& layout, Shape& record, std::string_view field,
                         ProcNumber proc_count);

  ConditionVariable of(const Records& records, uint32_t index = 0) const {
    return {lock_.of(records, index), records.get<ConditionVariable::Waiters>(index, offset_),
            links_};
  }

 private:
  size_t offset_ = 0;
  SpinLockField lock_;
  Array<ConditionVariable::Link> links_;
};

}  // namespace shmlab
