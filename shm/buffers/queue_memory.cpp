// Laying the queues out, and checking them at rest.
#include <bit>

#include "shm/buffers/queues.hpp"

namespace shmlab {
namespace {

void fill(const QueueMemory& memory, QueueId queue, NodeId first, NodeId end) {
  for (NodeId id = first; id < end; ++id) {
    memory.nodes[id].older.init(id == first ? no_node : id - 1);
    memory.nodes[id].younger.init(id + 1 == end ? no_node : id + 1);
    memory.nodes[id].queue.init(queue);
  }
  QueueEnds& ends = memory.control->queues[static_cast<size_t>(queue)];
  ends.oldest.init(first == end ? no_node : first);
  ends.youngest.init(first == end ? no_node : end - 1);
  ends.length.init(end - first);
}

// Since each node must name the one before it, the walk cannot go round.
bool is_whole(const QueueMemory& memory, QueueId queue) {
  const QueueEnds& ends = memory.control->queues[static_cast<size_t>(queue)];
  NodeId last = no_node;
  uint32_t length = 0;
  for (NodeId id = ends.oldest.peek(); id != no_node; id = memory.nodes[id].younger.peek()) {
    if (id >= memory.nodes.size()) return false;
    const PolicyNode& node = memory.nodes[id];
    if (node.older.peek() != last || node.queue.peek() != queue) return false;
    if ((id < memory.descriptors.size()) != (queue <= QueueId::unused)) return false;
    last = id;
    ++length;
  }
  return last == ends.youngest.peek() && length == ends.length.peek();
}

bool finds_every_ghost(const QueueMemory& memory) {
  const PolicyQueues queues(memory);
  const uint32_t ghost_count =
      queues.length(QueueId::first_ghosts) + queues.length(QueueId::second_ghosts);
  uint32_t found = 0;
  for (size_t bucket = 0; bucket < memory.ghost_buckets.size(); ++bucket) {
    NodeId id = memory.ghost_buckets[bucket].peek();
    for (; id != no_node; id = memory.nodes[id].next_in_bucket.peek()) {
      if (id >= memory.nodes.size() || ++found > ghost_count) return false;
      const QueueId queue = queues.queue_of(id);
      if (queue != QueueId::first_ghosts && queue != QueueId::second_ghosts) return false;
      if ((hash_of(queues.page(id)) & (memory.ghost_buckets.size() - 1)) != bucket) return false;
    }
  }
  return found == ghost_count;
}

}  // namespace

QueueMemory::QueueMemory(Layout& layout, const BufferClock& clock, uint32_t ghost_count)
    : descriptors(clock.descriptors),
      ticks(clock.ticks()),
      control(layout.one<PolicyControl>("PolicyControl")),
      nodes(layout.array<PolicyNode>("PolicyNode", descriptors.size() + ghost_count)),
      ghost_buckets(layout.array<cpu::Plain<NodeId>>("GhostBucket", std::bit_ceil(ghost_count))) {}

void QueueMemory::initialise() const {
  for (size_t queue = 0; queue < queue_count; ++queue) fill(*this, QueueId(queue), 0, 0);
  fill(*this, QueueId::unused, 0, descriptors.size());
  fill(*this, QueueId::spare_ghosts, descriptors.size(), static_cast<NodeId>(nodes.size()));
  for (cpu::Plain<NodeId>& bucket : ghost_buckets) bucket.init(no_node);
  control->hand.init(no_node);
}

const char* QueueMemory::fault(uint32_t usage_limit) const {
  const PolicyQueues queues(*this);
  uint64_t linked = 0;
  for (size_t queue = 0; queue < queue_count; ++queue) {
    if (!is_whole(*this, QueueId(queue))) return "a queue's links and its length disagree";
    linked += queues.length(QueueId(queue));
  }
  if (linked != nodes.size()) return "a buffer or a ghost is in no queue";
  for (BufferId buffer = 0; buffer < descriptors.size(); ++buffer) {
    const PageTag tag = descriptors[buffer].tag.peek();
    if (queues.page(buffer) != tag) return "a buffer is queued for another page than it holds";
    if ((tag == PageTag::none) != (queues.queue_of(buffer) == QueueId::unused))
      return "the unused buffers are not those that are queued as such";
    if (usage_count(descriptors.peek_state(buffer)) > usage_limit)
      return "a buffer's count is above the policy's limit";
  }
  const NodeId hand = queues.hand();
  if (hand != no_node && (hand >= nodes.size() || queues.queue_of(hand) != QueueId::first))
    return "the hand has left its queue";
  return finds_every_ghost(*this) ? nullptr : "the table of ghosts and their queues disagree";
}

}  // namespace shmlab
