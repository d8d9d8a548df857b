// In PostgreSQL a backend's semaphore has several uses, so a sleeper may be woken by a post that
// was meant for another. Under the checker, half of the clients carry such a post while they work.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

template <typename Work>
void with_stray_post(Client& client, Work work) {
  const bool carries = client.checking() && client.delay_random.below(2) == 0;
  if (carries) client.self().semaphore.post();
  work();
  if (carries) client.self().semaphore.take();
}

}  // namespace shmlab
