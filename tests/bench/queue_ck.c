// The loops of queue_bench.cpp again, since ck_ring.h does not compile as C++ and a call for each
// message would hold it back.
#include "tests/bench/queue_ck.h"

#include <ck_ring.h>

static void* slots_of(struct CkQueue queue) {
  return (char*)queue.memory + ck_queue_bytes - queue_ring_bytes;
}

static void pause_for(unsigned pauses) {
  for (; pauses > 0; --pauses) ck_pr_stall();
}

#define DEFINE_LOOPS(WORDS)                                                              \
  struct Message##WORDS {                                                                \
    uint64_t words[WORDS];                                                               \
  };                                                                                     \
  CK_RING_PROTOTYPE(of##WORDS, Message##WORDS)                                           \
                                                                                         \
  static void produce##WORDS(struct CkQueue queue, uint64_t first, uint64_t end) {       \
    struct Message##WORDS message;                                                       \
    for (uint64_t number = first; number < end; ++number) {                              \
      fill_message(message.words, WORDS, number);                                        \
      while (!ck_ring_enqueue_spsc_of##WORDS(queue.memory, slots_of(queue), &message)) { \
        pause_for(queue.retry_pauses);                                                   \
      }                                                                                  \
    }                                                                                    \
  }                                                                                      \
                                                                                         \
  static struct Tally consume##WORDS(struct CkQueue queue) {                             \
    struct Tally tally = {0, 0};                                                         \
    struct Message##WORDS message;                                                       \
    do {                                                                                 \
      while (!ck_ring_dequeue_spsc_of##WORDS(queue.memory, slots_of(queue), &message)) { \
        pause_for(queue.retry_pauses);                                                   \
      }                                                                                  \
    } while (take_message(&tally, message.words, WORDS));                                \
    return tally;                                                                        \
  }

DEFINE_LOOPS(1)
DEFINE_LOOPS(8)
DEFINE_LOOPS(128)

void ck_queue_init(struct CkQueue queue) {
  ck_ring_init(queue.memory, queue_ring_bytes / sizeof(uint64_t) / queue.word_count);
}

void ck_queue_produce(struct CkQueue queue, uint64_t first, uint64_t end) {
  const size_t words = queue.word_count;
  (words == 1 ? produce1 : words == 8 ? produce8 : produce128)(queue, first, end);
}

struct Tally ck_queue_consume(struct CkQueue queue) {
  const size_t words = queue.word_count;
  return (words == 1 ? consume1 : words == 8 ? consume8 : consume128)(queue);
}
