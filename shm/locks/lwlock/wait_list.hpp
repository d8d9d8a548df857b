// The wait list from PostgreSQL 9.5.
#pragma once

#include "shm/core/client.hpp"
#include "shm/locks/proc_list.hpp"

namespace shmlab {

// The links in the process slots, which any client can reach.
struct LwLinks {
  LwLinks(const Client& any) : client(any) {}

  cpu::Plain<ProcNumber>& next(ProcNumber number) const { return client.proc(number).lw_next; }
  cpu::Plain<ProcNumber>& previous(ProcNumber number) const {
    return client.proc(number).lw_previous;
  }

  void place(ProcNumber number, ProcNumber before, ProcNumber after) const {
    previous(number).set(before);
    next(number).set(after);
  }

  const Client& client;
};

using WaitList = ProcList<LwLinks>;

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
