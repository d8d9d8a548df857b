// Semaphores, futexes, mutexes and barriers: a try without waiting, and then a virtual sleep.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

// Two processes have different things at one private address.
static uint64_t key_of(const void* address) {
  return (uint64_t)address | (is_shared(address) ? 0 : (uint64_t)(process_number + 1) << 47);
}

int WRAPPED(sem_trywait)(sem_t* semaphore) {
  await_word(semaphore, ORIGIN);
  return sem_trywait(semaphore);
}

int WRAPPED(sem_wait)(sem_t* semaphore) {
  if (self.box == NULL) return sem_wait(semaphore);
  note_waiting();
  const uint64_t key = key_of(semaphore);
  do {
    await_word(semaphore, ORIGIN);
    if (sem_trywait(semaphore) == 0) return 0;
  } while (block("sem_wait", &key, 1, NULL) != woken_by_handler);
  return errno = EINTR, -1;
}

int WRAPPED(sem_post)(sem_t* semaphore) {
  await_word(semaphore, ORIGIN);
  if (self.box != NULL) log_wake(key_of(semaphore), 1);
  return sem_post(semaphore);
}

int WRAPPED(pthread_mutex_lock)(pthread_mutex_t* mutex) {
  if (self.box == NULL) return pthread_mutex_lock(mutex);
  const uint64_t key = key_of(mutex);
  while (true) {
    if (is_shared(mutex)) await_word(mutex, ORIGIN);
    const int error = pthread_mutex_trylock(mutex);
    if (error != EBUSY) return error;
    block("pthread_mutex_lock", &key, 1, NULL);
  }
}

int WRAPPED(pthread_mutex_unlock)(pthread_mutex_t* mutex) {
  if (is_shared(mutex)) await_word(mutex, ORIGIN);
  if (self.box != NULL) log_wake(key_of(mutex), 1);
  return pthread_mutex_unlock(mutex);
}

// On the model, this lies in a barrier's own bytes.
struct Barrier {
  unsigned parties;
  unsigned arrived;
  unsigned round;
};

int WRAPPED(pthread_barrier_init)(pthread_barrier_t* barrier,
                                  const pthread_barrierattr_t* attributes, unsigned parties) {
  if (self.box == NULL) return pthread_barrier_init(barrier, attributes, parties);
  *(struct Barrier*)barrier = (struct Barrier){.parties = parties};
  return 0;
}

int WRAPPED(pthread_barrier_destroy)(pthread_barrier_t* barrier) {
  return self.box == NULL ? pthread_barrier_destroy(barrier) : 0;
}

int WRAPPED(pthread_barrier_wait)(pthread_barrier_t* barrier) {
  if (self.box == NULL) return pthread_barrier_wait(barrier);
  struct Barrier* const state = (struct Barrier*)barrier;
  const uint64_t key = key_of(barrier);
  const unsigned round = state->round;
  if (++state->arrived < state->parties) {
    while (state->round == round) block("pthread_barrier_wait", &key, 1, NULL);
    return 0;
  }
  *state = (struct Barrier){state->parties, 0, round + 1};
  log_wake(key, UINT64_MAX);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

static long wait_on_futex(const uint32_t* word, uint32_t expected, const struct timespec* limit) {
  note_waiting();
  hand_over(request_turn);
  if (*word != expected) return log_system_call(0), errno = EAGAIN, -1;
  const uint64_t key = key_of(word);
  int64_t timeout = limit != NULL ? nanoseconds_in(limit) : 0;
  const enum Woken woken = block("futex", &key, 1, limit != NULL ? &timeout : NULL);
  if (woken == woken_by_key) return 0;
  return errno = woken == woken_by_timeout ? ETIMEDOUT : EINTR, -1;
}

// A patch that tries a new way of waiting is likely to call the kernel so.
long WRAPPED(syscall)(long number, long first, long second, long third, long fourth, long fifth,
                      long sixth) {
  if (self.box != NULL && number == SYS_futex) {
    const long operation = second & FUTEX_CMD_MASK;
    if (operation == FUTEX_WAIT) return wait_on_futex((void*)first, (uint32_t)third, (void*)fourth);
    if (operation != FUTEX_WAKE) give_up("of futexes, only FUTEX_WAIT and FUTEX_WAKE are modelled");
    log_wake(key_of((void*)first), (uint32_t)third);
    const long woken = (long)hand_over(request_turn);
    if (woken == 0) log_system_call(0);
    return woken;
  }
  if (self.box != NULL && number == SYS_membarrier && first != MEMBARRIER_CMD_QUERY) {
    log_entry((struct GuestEntry){.event = event_heavy_fence});
    hand_over(request_turn);
    return 0;
  }
  return syscall(number, first, second, third, fourth, fifth, sixth);
}
