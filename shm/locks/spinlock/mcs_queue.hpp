// The queue of Mellor-Crummey and Scott. Each waiter watches a node of its own, so a hand-over
// moves a fixed number of lines however many wait. How it waits, and what it is handed, is up to
// the lock.
#pragma once

#include "shm/locks/backoff.hpp"

namespace shmlab {

struct McsQueue {
  static constexpr uint32_t nodes_per_process = 4;  // Spinlocks that can be held at once.
  static constexpr uint32_t no_node = 0;            // It would be the supervisor's.
  static constexpr uint32_t not_granted = 0;

  struct Node {
    cpu::Atomic<uint32_t> next;
    cpu::Atomic<uint32_t> grant;
    cpu::Observed<uint64_t> used_for;  // Private to the owner: a LockId, or 0 when free.
    cpu::Observed<uint32_t> note;  // Private too: what the lock must remember until its release.
  };
  // A lock's PerProcess must begin with this.
  struct Nodes {
    std::array<Node, nodes_per_process> nodes;
    SHMLAB_FIELDS(nodes)
  };

  cpu::Atomic<uint32_t> tail;
  SHMLAB_FIELDS(tail)

  static Node& node(const Client& client, uint32_t number) {
    auto& area = client.procs().spinlock_areas.get<Nodes>(number / nodes_per_process);
    return area.nodes[number % nodes_per_process];
  }

  // The client's node for a lock that it holds.
  static uint32_t node_for(const Client& client, LockId id) {
    const uint32_t first = client.number() * nodes_per_process;
    for (uint32_t number = first; number < first + nodes_per_process; ++number) {
      if (node(client, number).used_for.get() == id.bits()) return number;
    }
    fail("invariant", "more than {} queue locks held at once", nodes_per_process);
  }

  static uint32_t claim_node(const Client& client, LockId id) {
    const uint32_t number = node_for(client, LockId());
    Node& own = node(client, number);
    own.used_for.set(id.bits());
    own.next.store(no_node, cpu::relaxed);  // Relaxed: published by taking the tail.
    return number;
  }

  // Gives true if the queue was empty. Otherwise the caller must wait for its node's grant.
  bool join(const Client& client, uint32_t mine) {
    const uint32_t ahead = tail.exchange(mine);
    if (ahead == no_node) return true;
    node(client, mine).grant.store(not_granted, cpu::relaxed);  // Relaxed: the link publishes it.
    node(client, ahead).next.store(mine, cpu::release);
    return false;
  }

  bool join_if_empty(const Client& client, uint32_t mine) {
    uint32_t expected = no_node;
    if (tail.compare_exchange(expected, mine)) return true;
    node(client, mine).used_for.set(0);
    return false;
  }

  // Gives the successor, to whom the caller must now grant the lock, or null.
  Node* leave(Client& client, LockId id, uint32_t mine) {
    Node& own = node(client, mine);
    own.used_for.set(0);
    uint32_t next = own.next.load(cpu::acquire);  // Pairs with the link in join().
    if (next == no_node) {
      if (uint32_t expected = mine; tail.compare_exchange(expected, no_node)) return nullptr;
      // A successor has taken the tail but has not linked itself yet.
      next = spin_for(Wait(client, id), own.next, [](uint32_t link) { return link != no_node; });
      cpu::fence(cpu::acquire);  // Pairs with the link in join().
    }
    return &node(client, next);
  }

  bool at_rest() const { return tail.peek() == no_node; }
};

}  // namespace shmlab
