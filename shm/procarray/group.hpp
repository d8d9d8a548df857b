// Group XID clearing, from PostgreSQL 9.6. Of the committers that find the lock busy, one ends
// everybody's transaction.
#pragma once

#include "shm/procarray/plain.hpp"

namespace shmlab {

template <typename Array>
struct WithGroupClear : Array {
  static void end_transaction(const ProcArrayState& array, Client& client, Xid latest) {
    if (array.lock().try_acquire(client, Mode::exclusive)) {
      Array::clear(array, client.number(), latest);
      array.lock().release(client);
      return;
    }
    using Group = LeaderGroup<ProcXact>;
    const Group group = {*array.group_first, array.procs};
    array.procs[client.number()].group_xid.set(latest);
    if (group.join(client, [](const ProcXact&) { return true; }) == Group::Joined::as_follower) {
      client.count(array.group_cleared);
      return group.await_leader(client, array.group_wait);
    }
    array.lock().acquire(client, Mode::exclusive);
    const ProcNumber first = group.take([&](ProcNumber number) {
      Array::clear(array, number, array.procs[number].group_xid.get());
    });
    array.lock().release(client);
    group.dismiss(client, first);
  }
};

using GroupProcArray = WithGroupClear<PlainProcArray>;

}  // namespace shmlab
