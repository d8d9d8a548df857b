// The queue lock of Mellor-Crummey and Scott. Each waiter spins on a node of its own, so a
// hand-over moves a fixed number of lines however many wait. Like the ticket lock, it never sleeps.
#pragma once

#include "shm/locks/backoff.hpp"

namespace shmlab {

struct McsSpinLock {
  static constexpr uint32_t nodes_per_process = 4;  // Spinlocks that can be held at once.
  static constexpr uint32_t no_node = 0;            // It would be the supervisor's.

  struct Node {
    cpu::Atomic<uint32_t> next;
    cpu::Atomic<bool> waiting;
    cpu::Observed<uint64_t> used_for;  // Private to the owner: a LockId, or 0 when free.
  };
  struct PerProcess {
    std::array<Node, nodes_per_process> nodes;
    SHMLAB_FIELDS(nodes)
  };

  cpu::Atomic<uint32_t> tail;
  SHMLAB_FIELDS(tail)

  void acquire(Client& client, LockId id) {
    const uint32_t mine = claim_node(client, id);
    const uint32_t ahead = tail.exchange(mine);
    if (ahead == no_node) return;
    Node& own = node(client, mine);
    own.waiting.store(true, cpu::relaxed);  // Relaxed: published by the link below.
    node(client, ahead).next.store(mine, cpu::release);
    spin_for(Wait(client, id), own.waiting, [](bool waiting) { return !waiting; });
    cpu::fence(cpu::acquire);  // Pairs with the hand-over in release().
  }

  bool try_acquire(Client& client, LockId id) {
    const uint32_t mine = claim_node(client, id);
    uint32_t expected = no_node;
    if (tail.compare_exchange(expected, mine)) return true;
    node(client, mine).used_for.set(0);
    return false;
  }

  void release(Client& client, LockId id) {
    const uint32_t mine = find_node(client, id.bits());
    Node& own = node(client, mine);
    own.used_for.set(0);
    uint32_t next = own.next.load(cpu::acquire);  // Pairs with the link in acquire().
    if (next == no_node) {
      uint32_t expected = mine;
      if (tail.compare_exchange(expected, no_node)) return;
      // A successor has taken the tail but has not linked itself yet.
      next = spin_for(Wait(client, id), own.next, [](uint32_t link) { return link != no_node; });
      cpu::fence(cpu::acquire);  // Pairs with the link in acquire().
    }
    node(client, next).waiting.store(false, cpu::release);  // Publishes the guarded data.
  }

  bool at_rest() const { return tail.peek() == no_node; }

 private:
  static Node& node(const Client& client, uint32_t number) {
    auto& area = client.procs().spinlock_areas.get<PerProcess>(number / nodes_per_process);
    return area.nodes[number % nodes_per_process];
  }

  static uint32_t find_node(const Client& client, uint64_t used_for) {
    const uint32_t first = client.number() * nodes_per_process;
    for (uint32_t number = first; number < first + nodes_per_process; ++number) {
      if (node(client, number).used_for.get() == used_for) return number;
    }
    fail("invariant", "more than {} MCS locks held at once", nodes_per_process);
  }

  static uint32_t claim_node(const Client& client, LockId id) {
    const uint32_t number = find_node(client, 0);
    Node& own = node(client, number);
    own.used_for.set(id.bits());
    own.next.store(no_node, cpu::relaxed);  // Relaxed: published by taking the tail.
    return number;
  }
};

}  // namespace shmlab
