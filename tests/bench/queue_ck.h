// ck_ring's loops, for messages of 1, 8 or 128 words. `memory` is a page and then the ring.
#pragma once

#include "tests/bench/queue_work.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ck_queue_bytes = 4096 + queue_ring_bytes };

struct CkQueue {
  void* memory;
  size_t word_count;
  unsigned retry_pauses;
};

void ck_queue_init(struct CkQueue queue);
void ck_queue_produce(struct CkQueue queue, uint64_t first, uint64_t end);
struct Tally ck_queue_consume(struct CkQueue queue);

#ifdef __cplusplus
}
#endif
