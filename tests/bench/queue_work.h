// The work that every queue's benchmark does for a message. It is C, because ck_ring is.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { queue_ring_bytes = 65536 };

// Messages are numbered from 1. Number 0 is the last.
static inline void fill_message(uint64_t* words, size_t word_count, uint64_t number) {
  for (size_t index = 0; index < word_count; ++index) words[index] = number + index;
}

struct Tally {
  uint64_t messages;
  uint64_t sum;
};

// Reads every word. Returns false for the last message.
static inline bool take_message(struct Tally* tally, const uint64_t* words, size_t word_count) {
  if (words[0] == 0) return false;
  uint64_t sum = 0;
  for (size_t index = 0; index < word_count; ++index) sum += words[index];
  tally->sum += sum;
  ++tally->messages;
  return true;
}
