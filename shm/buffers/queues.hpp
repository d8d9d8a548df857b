// The shared state of every policy but the clock, and the steps that they are put together from.
// Each buffer is always in one queue, and so is each ghost, which remembers a page that has left.
#pragma once

#include "shm/buffers/clock.hpp"

namespace shmlab {

// A page that has a ghost joins `second`, and any other `first`.
enum class QueueId : uint8_t { first, second, unused, first_ghosts, second_ghosts, spare_ghosts };
constexpr size_t queue_count = 6;

using NodeId = uint32_t;  // A buffer, or from the pool's size on, a ghost.
constexpr NodeId no_node = no_buffer;

// The policy lock guards all of these three.
struct PolicyNode {
  cpu::Plain<PageTag> page;  // A victim has its next page here already.
  cpu::Plain<NodeId> older;
  cpu::Plain<NodeId> younger;
  cpu::Plain<NodeId> next_in_bucket;  // A ghost's.
  cpu::Atomic<QueueId> queue;         // A hit may look at it without the lock.
  SHMLAB_FIELDS(page, older, younger, next_in_bucket, queue)
};

struct QueueEnds {
  cpu::Plain<NodeId> oldest;
  cpu::Plain<NodeId> youngest;
  cpu::Plain<uint32_t> length;
};

struct alignas(cpu::apart_bytes) PolicyControl {
  cpu::Plain<double> target;  // ARC's.
  cpu::Plain<NodeId> hand;    // SIEVE's. It steps off a buffer that leaves its place.
  std::array<QueueEnds, queue_count> queues;
  SHMLAB_FIELDS(target, hand, queues)
};

struct QueueMemory {
  QueueMemory(Layout& layout, const BufferClock& clock, uint32_t ghost_count);

  void initialise() const;
  // What is wrong with the queues of a pool at rest, or null.
  const char* fault(uint32_t usage_limit) const;

  const Descriptors& descriptors;
  CounterId ticks;
  PolicyControl* control;
  Array<PolicyNode> nodes;
  Array<cpu::Plain<NodeId>> ghost_buckets;  // A power of two.
};

// The queues in the hands of the policy lock's holder, or of the supervisor while no process runs.
class PolicyQueues {
 public:
  PolicyQueues(const QueueMemory& memory, Client& holder) : memory_(memory), client_(&holder) {}
  explicit PolicyQueues(const QueueMemory& at_rest) : memory_(at_rest) {}

  uint32_t buffer_count() const { return memory_.descriptors.size(); }
  uint32_t length(QueueId queue) const { return get(ends(queue).length); }
  NodeId oldest(QueueId queue) const { return get(ends(queue).oldest); }
  NodeId younger(NodeId id) const { return get(node(id).younger); }
  PageTag page(NodeId id) const { return get(node(id).page); }
  void set_page(NodeId id, PageTag page) const { set(node(id).page, page); }
  // Relaxed: the policy lock orders it.
  QueueId queue_of(NodeId id) const {
    return client_ != nullptr ? node(id).queue.load(cpu::relaxed) : node(id).queue.peek();
  }

  void move_to_young_end(NodeId id, QueueId queue) const;
  void move_to_old_end(NodeId id, QueueId queue) const;

  NodeId hand() const { return get(memory_.control->hand); }
  void set_hand(NodeId id) const { set(memory_.control->hand, id); }
  double target() const { return get(memory_.control->target); }
  void set_target(double target) const { set(memory_.control->target, target); }

  NodeId ghost_of(PageTag page) const;  // Or no_node.
  void remove_ghost(NodeId id) const;   // Does nothing with no_node.
  // If there is no room, it first drops that queue's oldest.
  void add_ghost(QueueId queue, PageTag page) const;

  // An unpinned buffer is claimed, and so pinned, unless its count is `spared_from` or more. Then
  // up to `cost` is taken off the count. A pinned buffer stays as it is.
  struct Ageing {
    uint32_t spared_from;
    uint32_t cost;
  };
  Examined examine(BufferId buffer, Ageing ageing) const;
  Victim claim(BufferId buffer) const;       // Whatever its count.
  Victim claim_oldest(QueueId queue) const;  // That is not pinned.

 private:
  PolicyNode& node(NodeId id) const { return memory_.nodes[id]; }
  QueueEnds& ends(QueueId queue) const {
    return memory_.control->queues[static_cast<size_t>(queue)];
  }
  cpu::Plain<NodeId>& link_to_ghost(PageTag page) const;
  void unlink(NodeId id) const;
  void link(NodeId id, QueueId queue, NodeId older, NodeId younger) const;

  template <typename T>
  T get(const cpu::Plain<T>& field, cpu::Site site = cpu::Site::current()) const {
    return client_ != nullptr ? field.get(site) : field.peek();
  }
  template <typename T>
  void set(cpu::Plain<T>& field, T value, cpu::Site site = cpu::Site::current()) const {
    client_ != nullptr ? field.set(value, site) : field.init(value);
  }

  const QueueMemory& memory_;
  Client* client_ = nullptr;
};

}  // namespace shmlab
