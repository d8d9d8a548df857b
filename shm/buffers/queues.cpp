#include "shm/buffers/queues.hpp"

namespace shmlab {

void PolicyQueues::unlink(NodeId id) const {
  QueueEnds& own = ends(queue_of(id));
  const NodeId older = get(node(id).older);
  const NodeId next = younger(id);
  set(older == no_node ? own.oldest : node(older).younger, next);
  set(next == no_node ? own.youngest : node(next).older, older);
  set(own.length, get(own.length) - 1);
  if (hand() == id) set_hand(next);
}

void PolicyQueues::link(NodeId id, QueueId queue, NodeId older, NodeId younger) const {
  QueueEnds& own = ends(queue);
  set(node(id).older, older);
  set(node(id).younger, younger);
  set(older == no_node ? own.oldest : node(older).younger, id);
  set(younger == no_node ? own.youngest : node(younger).older, id);
  set(own.length, get(own.length) + 1);
  // Relaxed: the policy lock orders it.
  client_ != nullptr ? node(id).queue.store(queue, cpu::relaxed) : node(id).queue.init(queue);
}

void PolicyQueues::move_to_young_end(NodeId id, QueueId queue) const {
  unlink(id);
  link(id, queue, get(ends(queue).youngest), no_node);
}

void PolicyQueues::move_to_old_end(NodeId id, QueueId queue) const {
  unlink(id);
  link(id, queue, no_node, oldest(queue));
}

// It holds no_node if the page has no ghost.
cpu::Plain<NodeId>& PolicyQueues::link_to_ghost(PageTag wanted) const {
  const auto& buckets = memory_.ghost_buckets;
  cpu::Plain<NodeId>* link = &buckets[hash_of(wanted) & (buckets.size() - 1)];
  for (NodeId id = 0; (id = get(*link)) != no_node && page(id) != wanted;) {
    link = &node(id).next_in_bucket;
  }
  return *link;
}

NodeId PolicyQueues::ghost_of(PageTag page) const {
  return memory_.nodes.size() == buffer_count() ? no_node : get(link_to_ghost(page));
}

void PolicyQueues::remove_ghost(NodeId id) const {
  if (id == no_node) return;
  set(link_to_ghost(page(id)), get(node(id).next_in_bucket));
  move_to_old_end(id, QueueId::spare_ghosts);
}

void PolicyQueues::add_ghost(QueueId queue, PageTag page) const {
  // A page can have one already, if two processes missed it at once.
  remove_ghost(ghost_of(page));
  for (const QueueId full : {queue, QueueId::first_ghosts, QueueId::second_ghosts}) {
    if (length(QueueId::spare_ghosts) == 0) remove_ghost(oldest(full));
  }
  const NodeId id = oldest(QueueId::spare_ghosts);
  if (id == no_node) return;  // The pool is too small for any.
  set_page(id, page);
  set(node(id).next_in_bucket, no_node);
  set(link_to_ghost(page), id);
  move_to_young_end(id, queue);
}

Examined PolicyQueues::examine(BufferId buffer, Ageing ageing) const {
  using Outcome = Examined::Outcome;
  const Descriptors& descriptors = memory_.descriptors;
  const BufferState state =
      client_ != nullptr ? descriptors.lock(*client_, buffer) : descriptors.peek_state(buffer);
  const uint32_t count = usage_count(state);
  const bool is_spared = count >= ageing.spared_from;
  const BufferState aged = state - std::min(count, ageing.cost) * buffer_state::one_usage;
  if (client_ == nullptr) {
    descriptors.set_state_at_rest(buffer, is_spared ? aged : state);
  } else if (descriptors.pin_count(*client_, buffer, state) != 0) {
    descriptors.unlock(*client_, buffer, state);
    client_->count(memory_.ticks);
    return {Outcome::pinned, state};
  } else {
    is_spared ? descriptors.unlock(*client_, buffer, aged)
              : descriptors.pin_and_unlock(*client_, buffer, state);
    client_->count(memory_.ticks);
  }
  return {is_spared ? Outcome::aged : Outcome::claimed, state};
}

Victim PolicyQueues::claim(BufferId buffer) const {
  const Examined examined = examine(buffer, {.spared_from = UINT32_MAX, .cost = 0});
  return examined.outcome == Examined::Outcome::claimed ? Victim{buffer, examined.state} : Victim{};
}

Victim PolicyQueues::claim_oldest(QueueId queue) const {
  for (NodeId id = oldest(queue); id != no_node; id = younger(id)) {
    if (const Victim victim = claim(id)) return victim;
  }
  return {};
}

}  // namespace shmlab
