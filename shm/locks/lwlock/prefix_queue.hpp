// The wait queue up to PostgreSQL 9.4: singly linked, and woken from the front.
#pragma once

#include "shm/locks/lwlock/sleeping.hpp"

namespace shmlab {

// All members are guarded by the lock's mutex.
struct PrefixQueue {
  cpu::Plain<ProcNumber> head;
  cpu::Plain<ProcNumber> tail;
  SHMLAB_FIELDS(head, tail)

  struct Woken {
    ProcNumber first;
    bool will_retry;  // False if all only waited for the lock to be free.
  };

  bool empty() const { return head.get() == no_proc; }

  void append_self(Client& client, Mode mode) {
    prepare_to_wait(client, mode);
    client.self().lw_next.set(no_proc);
    (empty() ? head : client.proc(tail.get()).lw_next).set(client.number());
    tail.set(client.number());
  }

  // Cuts off any leading until-free waiters and the next one; if that one is not exclusive, also
  // those that follow it up to the first exclusive one.
  Woken cut_prefix(Client& client) {
    const ProcNumber first = head.get();
    Proc* last = &client.proc(first);
    while (last->lw_mode.get() == Mode::until_free && last->lw_next.get() != no_proc) {
      last = &client.proc(last->lw_next.get());
    }
    const bool will_retry = last->lw_mode.get() != Mode::until_free;
    if (last->lw_mode.get() != Mode::exclusive) {
      for (ProcNumber next = last->lw_next.get();
           next != no_proc && client.proc(next).lw_mode.get() != Mode::exclusive;
           next = last->lw_next.get()) {
        last = &client.proc(next);
      }
    }
    head.set(last->lw_next.get());
    last->lw_next.set(no_proc);
    return {first, will_retry};
  }
};

}  // namespace shmlab
