// The wait list from PostgreSQL 9.5: doubly linked, since a process may take itself off again.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

// All members, and the links of the processes on it, are guarded by its owner's lock.
struct WaitList {
  cpu::Plain<ProcNumber> head;
  cpu::Plain<ProcNumber> tail;
  SHMLAB_FIELDS(head, tail)

  bool empty() const { return head.get() == no_proc; }

  void push_back(const Client& client, ProcNumber number) {
    insert(client, number, tail.get(), no_proc);
  }
  void push_front(const Client& client, ProcNumber number) {
    insert(client, number, no_proc, head.get());
  }

  void remove(const Client& client, ProcNumber number) {
    const ProcNumber previous = client.proc(number).lw_previous.get();
    const ProcNumber next = client.proc(number).lw_next.get();
    link_after(client, previous).set(next);
    link_before(client, next).set(previous);
  }

  bool contains(const Client& client, ProcNumber wanted) const {
    ProcNumber number = head.get();
    while (number != no_proc && number != wanted) number = client.proc(number).lw_next.get();
    return number == wanted;
  }

 private:
  cpu::Plain<ProcNumber>& link_after(const Client& client, ProcNumber number) {
    return number == no_proc ? head : client.proc(number).lw_next;
  }
  cpu::Plain<ProcNumber>& link_before(const Client& client, ProcNumber number) {
    return number == no_proc ? tail : client.proc(number).lw_previous;
  }

  void insert(const Client& client, ProcNumber number, ProcNumber previous, ProcNumber next) {
    client.proc(number).lw_previous.set(previous);
    client.proc(number).lw_next.set(next);
    link_after(client, previous).set(number);
    link_before(client, next).set(number);
  }
};

// Processes that a waker has taken off a list, in order, ready for wake_chain().
struct WakeChain {
  ProcNumber first = no_proc;
  ProcNumber last = no_proc;

  void append(const Client& client, ProcNumber number) {
    client.proc(number).lw_next.set(no_proc);
    if (last == no_proc) {
      first = number;
    } else {
      client.proc(last).lw_next.set(number);
    }
    last = number;
  }
};

}  // namespace shmlab
