// What policies have in common. Each derives from Policy, hides what differs, and adds
//   static Evictee evict(const PolicyQueues&, const Arrival&)
// which claims a buffer of a full pool. All but hit_moves() run under the policy lock.
#pragma once

#include "shm/buffers/queues.hpp"

namespace shmlab {

// One miss, through all its tries to get a buffer.
struct Arrival {
  PageTag page = PageTag::none;
  BufferId foreseen = no_buffer;  // For a policy that knows the future.
  bool announced = false;
  std::optional<QueueId> ghost = {};  // Where it had one.

  // To undo the last try.
  PageTag displaced = PageTag::none;
  QueueId displaced_from = QueueId::unused;
};

struct Evictee {
  Victim victim;
  std::optional<QueueId> ghost = {};  // Where its page leaves one.

  explicit operator bool() const { return static_cast<bool>(victim); }
};

struct Policy {
  static constexpr bool has_queues = true;
  // A hit raises the header's usage count up to this, in the same step as its pin. It starts at 0.
  static constexpr uint32_t usage_limit = 0;

  static uint32_t ghost_count(uint32_t /*buffer_count*/) { return 0; }
  // Whether a hit in this queue takes the lock, and to which queue's young end it moves the page.
  static std::optional<QueueId> hit_moves(QueueId /*from*/) { return std::nullopt; }
  // A miss has found its page's ghost, which is still in this queue.
  static void meet_ghost(const PolicyQueues& /*queues*/, QueueId /*ghosts*/) {}

 protected:
  // For a policy with two queues: if all of the chosen one is pinned, the other will do.
  static Evictee either(bool prefers_first, auto from_first, auto from_second) {
    if (const Evictee chosen = prefers_first ? from_first() : from_second()) return chosen;
    return prefers_first ? from_second() : from_first();
  }
};

}  // namespace shmlab
