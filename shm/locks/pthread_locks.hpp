// The C library's process-shared locks, for comparison. They go round the cpu interface, so they
// run natively only, and their spins and sleeps cannot be counted; the time waited can.
#pragma once

#include <pthread.h>

#include "shm/stats/wait.hpp"

namespace shmlab {

struct PthreadMutex {
  pthread_mutex_t mutex;

  void initialise() {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&mutex, &attributes);
  }

  bool try_acquire(Client& /*client*/, LockId /*id*/) { return pthread_mutex_trylock(&mutex) == 0; }

  void acquire(Client& client, LockId id) {
    if (try_acquire(client, id)) return;
    const Wait wait(client, id);
    pthread_mutex_lock(&mutex);
  }

  void release(Client& /*client*/, LockId /*id*/) { pthread_mutex_unlock(&mutex); }

  bool at_rest() const {
    pthread_mutex_t copy = mutex;  // The supervisor never takes a lock in the segment.
    return pthread_mutex_trylock(&copy) == 0;
  }
};

struct PthreadRwLock {
  pthread_rwlock_t lock;

  void initialise() {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_rwlock_init(&lock, &attributes);
  }

  bool try_acquire(Client& /*client*/, LockId /*id*/, Mode mode) {
    return (mode == Mode::shared ? pthread_rwlock_tryrdlock : pthread_rwlock_trywrlock)(&lock) == 0;
  }

  void acquire(Client& client, LockId id, Mode mode) {
    if (try_acquire(client, id, mode)) return;
    const Wait wait(client, id.in(mode));
    (mode == Mode::shared ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&lock);
  }

  void release(Client& /*client*/, LockId /*id*/, Mode /*mode*/) { pthread_rwlock_unlock(&lock); }

  bool at_rest() const {
    pthread_rwlock_t copy = lock;  // The supervisor never takes a lock in the segment.
    return pthread_rwlock_trywrlock(&copy) == 0;
  }
};

}  // namespace shmlab
