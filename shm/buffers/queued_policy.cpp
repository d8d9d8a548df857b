#include "shm/buffers/queued_policy.hpp"

#include "shm/registry/policy.hpp"

namespace shmlab {
namespace {

template <typename Operation>
auto with_policy(uint8_t strategy, Operation operation) {
  return PolicyRegistry::visit(strategy, [&]<typename S>(std::type_identity<S>) {
    if constexpr (S::has_queues) {
      return operation(S{});
    } else {
      return decltype(operation(FifoPolicy{}))();
    }
  });
}

void set_usage_at_rest(const Descriptors& descriptors, BufferId buffer, uint32_t count) {
  const BufferState rest = descriptors.peek_state(buffer) & ~buffer_state::usage;
  descriptors.set_state_at_rest(buffer, rest + count * buffer_state::one_usage);
}

}  // namespace

std::unique_ptr<const QueuedPolicy> QueuedPolicy::lay_out(Layout& layout,
                                                          const BufferClock& clock) {
  return with_policy(layout.strategies()[setting::policy], [&](auto policy) {
    return std::make_unique<const QueuedPolicy>(layout, clock,
                                                policy.ghost_count(clock.descriptors.size()));
  });
}

QueuedPolicy::QueuedPolicy(Layout& layout, const BufferClock& clock, uint32_t ghost_count)
    : strategy_(layout.strategies()[setting::policy]),
      lock_(layout, "BufferPolicy"),
      memory_(layout, clock, ghost_count) {}

uint32_t QueuedPolicy::usage_limit() const {
  return with_policy(strategy_, [](auto policy) { return policy.usage_limit; });
}

std::optional<QueueId> QueuedPolicy::hit_moves(QueueId from) const {
  return with_policy(strategy_, [=](auto policy) { return policy.hit_moves(from); });
}

template <typename Step>
void QueuedPolicy::locked(Client& client, Step step) const {
  ensure_no_spinlock_held(client);
  lock_[0].acquire(client, Mode::exclusive);
  step(PolicyQueues(memory_, client));
  lock_[0].release(client);
}

void QueuedPolicy::hit(Client& client, BufferId buffer, PageTag page) const {
  const bool in_first = hit_moves(QueueId::first).has_value();
  if (!in_first && !hit_moves(QueueId::second)) return;
  // Relaxed: only a victim changes queues while it is pinned, and then the hit may be lost.
  if (!in_first && !hit_moves(memory_.nodes[buffer].queue.load(cpu::relaxed))) return;
  locked(client, [&](const PolicyQueues& queues) {
    if (queues.page(buffer) != page) return;  // It is a victim, and queued for its next page.
    if (const auto queue = hit_moves(queues.queue_of(buffer)))
      queues.move_to_young_end(buffer, *queue);
  });
}

Victim QueuedPolicy::place(const PolicyQueues& queues, Arrival& arrival, Victim own) const {
  const bool is_first_try = !std::exchange(arrival.announced, true);
  if (const NodeId ghost = is_first_try ? queues.ghost_of(arrival.page) : no_node;
      ghost != no_node) {
    const QueueId ghosts = queues.queue_of(ghost);
    with_policy(strategy_, [&](auto policy) { policy.meet_ghost(queues, ghosts); });
    queues.remove_ghost(ghost);
    arrival.ghost = ghosts;
  }
  Evictee evictee = {own ? own : queues.claim_oldest(QueueId::unused)};
  if (!evictee)
    evictee = with_policy(strategy_, [&](auto policy) { return policy.evict(queues, arrival); });
  if (!evictee) return {};

  const BufferId buffer = evictee.victim.buffer;
  arrival.displaced = queues.page(buffer);
  arrival.displaced_from = queues.queue_of(buffer);
  if (evictee.ghost) queues.add_ghost(*evictee.ghost, arrival.displaced);
  queues.set_page(buffer, arrival.page);
  queues.move_to_young_end(buffer, arrival.ghost ? QueueId::second : QueueId::first);
  return evictee.victim;
}

Victim QueuedPolicy::place(Client& client, Arrival& arrival, Victim own) const {
  Victim victim;
  locked(client, [&](const PolicyQueues& queues) { victim = place(queues, arrival, own); });
  return victim;
}

void QueuedPolicy::put_back(Client& client, const Arrival& arrival, BufferId buffer) const {
  locked(client, [&](const PolicyQueues& queues) {
    queues.remove_ghost(queues.ghost_of(arrival.displaced));
    queues.set_page(buffer, arrival.displaced);
    queues.move_to_old_end(buffer, arrival.displaced_from);
  });
}

void QueuedPolicy::forget(Client& client, BufferId buffer) const {
  locked(client, [&](const PolicyQueues& queues) {
    queues.set_page(buffer, PageTag::none);
    queues.move_to_old_end(buffer, QueueId::unused);
  });
}

std::vector<BufferId> QueuedPolicy::dirty_ahead(Client& client, uint32_t count) const {
  std::vector<BufferId> found;
  locked(client, [&](const PolicyQueues& queues) {
    const NodeId hand = queues.hand();
    for (NodeId at :
         {hand != no_node ? hand : queues.oldest(QueueId::first), queues.oldest(QueueId::second)}) {
      for (uint32_t left = count; at != no_node && left > 0; at = queues.younger(at), --left) {
        // Relaxed: the bgwriter looks again under the header lock.
        const BufferState state = memory_.descriptors.read_state(at, cpu::relaxed);
        if ((state & buffer_state::dirty) != 0) found.push_back(at);
      }
    }
  });
  return found;
}

uint32_t QueuedPolicy::usage_at_rest(BufferId buffer) const {
  return usage_count(memory_.descriptors.peek_state(buffer));
}

void QueuedPolicy::hit_at_rest(BufferId buffer) const {
  if (usage_limit() > 0 && usage_at_rest(buffer) < usage_limit())
    set_usage_at_rest(memory_.descriptors, buffer, usage_at_rest(buffer) + 1);
  const PolicyQueues queues(memory_);
  if (const auto queue = hit_moves(queues.queue_of(buffer)))
    queues.move_to_young_end(buffer, *queue);
}

BufferId QueuedPolicy::miss_at_rest(Arrival arrival) const {
  const BufferId buffer = place(PolicyQueues(memory_), arrival, {}).buffer;
  set_usage_at_rest(memory_.descriptors, buffer, 0);
  return buffer;
}

void QueuedPolicy::install(std::span<const Resident> residents) const {
  if (PolicyQueues(memory_).length(QueueId::unused) < memory_.descriptors.size()) return;
  for (const Resident& resident : residents) {
    const BufferId buffer = miss_at_rest({resident.tag});
    for (uint32_t count = 1; count < resident.usage_count; ++count) hit_at_rest(buffer);
  }
}

void QueuedPolicy::check_at_rest(Violations& violations) const {
  if (const char* fault = memory_.fault(usage_limit()))
    violations.push_back({"policy-queues", fault});
}

}  // namespace shmlab
