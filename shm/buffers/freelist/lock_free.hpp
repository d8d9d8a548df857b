// A freelist that pops by swapping its head for the head's successor. Between reading the two and
// the swap, others may pop that head and push it back with another successor. So the head carries
// a version, which every change raises.
#pragma once

#include "shm/buffers/clock.hpp"

namespace shmlab {

template <uint64_t version_step>
struct CasFreelist {
  static constexpr bool exists = true;
  static constexpr bool waits_for_lock = false;

  static BufferId pop(const BufferClock& clock, Client& client) {
    cpu::Atomic<uint64_t>& head = clock.list().first_free;
    uint64_t seen = head.load();
    while (buffer_of(seen) != no_buffer) {
      const BufferId buffer = buffer_of(seen);
      if (buffer == BufferDesc::not_listed) corrupt();
      cpu::Atomic<BufferId>& next = clock.descriptors[buffer].free_next;
      const BufferId successor = next.load();
      if (!head.compare_exchange(seen, replaced(seen, successor))) {
        client.count(clock.cas_retries);
        continue;
      }
      if (next.exchange(BufferDesc::not_listed) != successor) corrupt();
      return buffer;
    }
    return no_buffer;
  }

  static bool push(const BufferClock& clock, Client& client, BufferId buffer) {
    cpu::Atomic<uint64_t>& head = clock.list().first_free;
    cpu::Atomic<BufferId>& next = clock.descriptors[buffer].free_next;
    uint64_t seen = head.load();
    BufferId unlisted = BufferDesc::not_listed;  // Of two who push one buffer, only one goes on.
    if (!next.compare_exchange(unlisted, buffer_of(seen))) return false;
    while (!head.compare_exchange(seen, replaced(seen, buffer))) {
      client.count(clock.cas_retries);
      next.store(buffer_of(seen));
    }
    return true;
  }

 private:
  static BufferId buffer_of(uint64_t head) { return static_cast<BufferId>(head); }
  static uint64_t replaced(uint64_t head, BufferId buffer) {
    return head - buffer_of(head) + version_step + buffer;
  }
  [[noreturn]] static void corrupt() {
    fail("freelist", "ABA: a pop made a stale successor the head of the freelist");
  }
};

using LockFreeFreelist = CasFreelist<uint64_t{1} << 32>;

}  // namespace shmlab
