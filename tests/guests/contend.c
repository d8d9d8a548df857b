// contend KIND PROCESSES: the processes enter and leave one section for ever, and each writes a
// line of the tally when it has. The kinds of guard are written as real programs write them.
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { accesses_inside = 1000, accesses_outside = 500, places = 3 };

static struct Shared {
  _Alignas(128) unsigned char byte;
  _Alignas(128) volatile uint32_t word;
  _Alignas(128) volatile uint32_t serving;
  _Alignas(128) sem_t semaphore;
}* shared;

static void work(int accesses) {
  static volatile int sink;
  for (int i = 0; i < accesses; ++i) sink = i;
}

static void pause_once(void) { __asm__ volatile(" rep; nop \n"); }

static uint32_t add(volatile uint32_t* word, uint32_t step) {
  __asm__ volatile(" lock \n xaddl %0,%1 \n" : "+q"(step), "+m"(*word) : : "memory", "cc");
  return step;
}

static int swap_in(uint32_t* expected, uint32_t desired) {
  char swapped;
  __asm__ volatile("lock; cmpxchgl %3,%1; setz %2"
                   : "+a"(*expected), "+m"(shared->word), "=q"(swapped)
                   : "r"(desired)
                   : "memory", "cc");
  return swapped;
}

// Released by a plain store.
static void test_and_set(void) {
  while (1) {
    unsigned char old = 1;
    __asm__ volatile(" lock \n xchgb %0,%1 \n" : "+q"(old), "+m"(shared->byte) : : "memory", "cc");
    if (old == 0) break;
    while (*(volatile unsigned char*)&shared->byte != 0) pause_once();
  }
  work(accesses_inside);
  __asm__ volatile("" : : : "memory");
  shared->byte = 0;
}

static void ticket(void) {
  for (const uint32_t mine = add(&shared->word, 1); shared->serving != mine;) pause_once();
  work(accesses_inside);
  add(&shared->serving, 1);
}

// Counts up, but only as far as the limit.
static void count_to(uint32_t limit) {
  for (uint32_t seen = shared->word; seen >= limit || !swap_in(&seen, seen + 1);) {
    if (seen >= limit) pause_once(), seen = shared->word;
  }
  work(accesses_inside);
  __atomic_fetch_sub(&shared->word, 1, __ATOMIC_SEQ_CST);
}

static void one_place(void) { count_to(1); }
static void references(void) { count_to(UINT32_MAX); }

// The store makes it hand over outside, where it holds no place.
static void few_places(void) {
  count_to(places);
  shared->serving = 0;
}

static void semaphore(void) {
  sem_wait(&shared->semaphore);
  work(accesses_inside);
  sem_post(&shared->semaphore);
}

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*enter_and_leave)(void);
  } kinds[] = {{"tas", test_and_set},      {"ticket", ticket},         {"one-place", one_place},
               {"few-places", few_places}, {"references", references}, {"semaphore", semaphore}};
  if (count != 3) return 2;
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(&shared->semaphore, 1, 1);
  for (int left = atoi(words[2]); --left > 0 && fork() != 0;) continue;
  FILE* const tally = fopen("tally", "w");
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; ++kind) {
    while (strcmp(words[1], kinds[kind].name) == 0) {
      kinds[kind].enter_and_leave();
      work(accesses_outside);
      fputs("done\n", tally);
    }
  }
  return 2;
}
