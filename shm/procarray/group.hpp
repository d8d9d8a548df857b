// Group XID clearing, from PostgreSQL 9.6. A committer that finds the lock busy pushes itself on a
// stack. The first one there leads: it takes the lock once and ends everybody's transaction.
#pragma once

#include "shm/locks/lwlock/sleeping.hpp"
#include "shm/procarray/plain.hpp"

namespace shmlab {

template <typename Array>
struct WithGroupClear : Array {
  static void end_transaction(const ProcArrayState& array, Client& client, Xid xid) {
    if (array.lock().try_acquire(client, Mode::exclusive)) {
      Array::clear(array, client.number(), xid);
      array.lock().release(client);
    } else if (push_self(array, client, xid) == no_proc) {
      lead(array, client);
    } else {
      client.count(array.group_cleared);
      sleep_until_released(client, Wait(client, array.group_wait), [&] {
        return !array.procs[client.number()].group_member.load(cpu::acquire);  // Pairs with lead().
      });
    }
  }

 private:
  // Returns the process that was on top before. Relaxed: the CAS publishes all of it.
  static ProcNumber push_self(const ProcArrayState& array, Client& client, Xid xid) {
    ProcXact& self = array.procs[client.number()];
    self.group_member.store(true, cpu::relaxed);
    self.group_xid.set(xid);
    ProcNumber top = array.group_first->load(cpu::relaxed);
    do {
      self.group_next.set(top);
    } while (!array.group_first->compare_exchange(top, client.number()));
    return top;
  }

  // A member's link is the leader's from the exchange until it clears the member's flag.
  static void lead(const ProcArrayState& array, Client& client) {
    array.lock().acquire(client, Mode::exclusive);
    // Only now, so that the group grows while we wait; and all at once, which avoids ABA.
    const ProcNumber first = array.group_first->exchange(no_proc);
    for (ProcNumber number = first; number != no_proc;) {
      Array::clear(array, number, array.procs[number].group_xid.get());
      number = array.procs[number].group_next.get();
    }
    array.lock().release(client);

    for (ProcNumber next = first; next != no_proc;) {
      const ProcNumber number = next;
      ProcXact& member = array.procs[number];
      next = member.group_next.get();
      member.group_next.set(no_proc);
      // Release: once it sees this, the member may push itself again and overwrite its link.
      member.group_member.store(false, cpu::release);
      if (number == client.number()) continue;
      client.log_wake(number);
      client.proc(number).semaphore.post();
    }
  }
};

using GroupProcArray = WithGroupClear<PlainProcArray>;

}  // namespace shmlab
