// The MCS lock: first come, first served, with each waiter spinning on its own line. Like the
// ticket lock, it never sleeps.
#pragma once

#include "shm/locks/spinlock/mcs_queue.hpp"

namespace shmlab {

struct McsSpinLock : McsQueue {
  using PerProcess = Nodes;

  void acquire(Client& client, LockId id) {
    const uint32_t mine = claim_node(client, id);
    if (join(client, mine)) return;
    spin_for(Wait(client, id), node(client, mine).grant,
             [](uint32_t grant) { return grant != not_granted; });
    cpu::fence(cpu::acquire);  // Pairs with the grant in release().
  }

  bool try_acquire(Client& client, LockId id) {
    return join_if_empty(client, claim_node(client, id));
  }

  void release(Client& client, LockId id) {
    Node* const next = leave(client, id, node_for(client, id));
    if (next != nullptr) next->grant.store(1, cpu::release);  // Publishes the guarded data.
  }
};

}  // namespace shmlab
