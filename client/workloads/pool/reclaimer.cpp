// Amit Kapila's bgreclaimer of 2014 runs the sweep on the backends' behalf. A backend that finds
// the freelist below its low watermark wakes it, and it refills the list to the high one.
#include "client/workloads/pool/background.hpp"

namespace shmlab {

void run_reclaimer(const Segment& segment, Client& client, const Process& /*process*/) {
  const BufferPool& pool = segment.part<BufferPool>();
  const Replacement& replacement = pool.replacement;
  Seeker seeker = replacement.seeker(client);
  replacement.announce_reclaimer(client.number());
  for (client.start(); client.running(); rest(client, pool.statistics.background_idle)) {
    // Bounded, because the sweep may keep finding buffers that are already listed.
    for (uint32_t tries = 0; tries < pool.size() && client.running(); ++tries) {
      if (replacement.freelist().length() >= replacement.watermarks().high) break;
      const Victim victim = replacement.sweep(seeker);
      if (!victim) break;
      pool.descriptors.unpin_and_wake(client, victim.buffer);
      replacement.give_back(client, victim.buffer);
    }
  }
  replacement.announce_reclaimer(no_proc);
}

}  // namespace shmlab
