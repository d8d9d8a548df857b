// Processes that find a lock busy push themselves on a stack. The first one there leads: it takes
// the lock once, does everybody's work and wakes them.
#pragma once

#include <optional>

#include "shm/locks/lwlock/sleeping.hpp"

namespace shmlab {

struct GroupLink {
  cpu::Atomic<bool> member;
  cpu::Plain<ProcNumber> next;  // The leader's, from take() until it clears `member`.
  SHMLAB_FIELDS(member, next)
};

// `Record` is what each process has for this group, with its GroupLink named `group`.
template <typename Record>
struct LeaderGroup {
  enum class Joined : uint8_t { as_leader, as_follower, refused };

  cpu::Atomic<ProcNumber>& top;
  const Array<Record>& records;

  // Call with the work stored in the own record. `fits` is asked of the process on top.
  template <typename Fits>
  Joined join(const Client& client, Fits fits) const {
    GroupLink& self = records[client.number()].group;
    self.member.store(true, cpu::relaxed);      // Relaxed: the CAS publishes all of the record.
    ProcNumber first = top.load(cpu::relaxed);  // Relaxed: the CAS confirms it.
    do {
      if (first != no_proc && !fits(records[first])) {
        self.member.store(false, cpu::relaxed);  // Relaxed: nobody else has seen it.
        return Joined::refused;
      }
      self.next.set(first);
    } while (!top.compare_exchange(first, client.number()));
    return first == no_proc ? Joined::as_leader : Joined::as_follower;
  }

  void await_leader(Client& client, EventId event) const {
    sleep_until_released(client, Wait(client, event), [&] {
      return !records[client.number()].group.member.load(cpu::acquire);  // Pairs with dismiss().
    });
  }

  // Call only with the lock held, so that the group grows while its leader waits. It takes all
  // members at once, which avoids ABA, and returns the first for dismiss().
  template <typename Serve>
  ProcNumber take(Serve serve) const {
    const ProcNumber first = top.exchange(no_proc);
    for (ProcNumber number = first; number != no_proc; number = records[number].group.next.get()) {
      serve(number);
    }
    return first;
  }

  void dismiss(Client& client, ProcNumber first) const {
    for (ProcNumber next = first; next != no_proc;) {
      const ProcNumber number = next;
      GroupLink& link = records[number].group;
      next = link.next.get();
      link.next.set(no_proc);
      // Release: once it sees this, the member may push itself again and overwrite its link.
      link.member.store(false, cpu::release);
      if (number == client.number()) continue;
      client.log_wake(number);
      client.proc(number).semaphore.post();
    }
  }
};

}  // namespace shmlab
