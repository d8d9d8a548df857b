// Taking turns with the simulator: the log, hand-overs, blocking and signals.
#include <link.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

__thread struct Self self;
struct GuestWorld* world;
uint32_t process_number;
bool has_children;
int simulator_socket;

typedef void Describer(char* role, char* wait, size_t bytes);
static Describer* describe;

// About 20 us of work. Timers and signals are at most that late.
static const int64_t work_per_timed_turn = 50000;
static const int64_t work_per_untimed_turn = 20000000;

static void system_call(long number, const void* first, long second, long third, long fourth) {
  register long in_r10 __asm__("r10") = fourth;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(in_r10)
                   : "rcx", "r11", "memory");
}

void give_up(const char* why) {
  fprintf(stderr, "shmlab's runtime: %s\n", why);
  abort();
}

static void await_turn(void) {
  struct GuestMailbox* const box = self.box;
  while (!__atomic_exchange_n(&box->has_turn, 0, __ATOMIC_SEQ_CST)) {
    system_call(SYS_futex, &box->has_turn, FUTEX_WAIT, 0, 0);
  }
  box->entry_count = box->text_bytes = 0;
  self.work_logged = 0;
  self.work_left = is_timed() ? work_per_timed_turn : work_per_untimed_turn;
  // A handler must not run between an atomic operation's turn and the operation itself.
  if (box->signals != 0) self.work_left = 0;
  self.work_mark = self.work_left;
  ++self.stretch;
}

uint32_t new_guest(void) {
  if (world->guest_count == guests_max) give_up("too many processes and threads have been started");
  world->mailboxes[world->guest_count].alive = true;
  return world->guest_count++;
}

void become_guest(uint32_t number) {
  self.number = number;
  self.box = &world->mailboxes[number];
  self.box->host_thread = gettid();
  await_turn();
}

__attribute__((constructor)) static void join_world(void) {
  const char* const text = getenv(GUEST_VARIABLE);
  int fd = -1;
  if (text == NULL || sscanf(text, "%d %d %u", &fd, &simulator_socket, &process_number) != 3)
    return;
  unsetenv(GUEST_VARIABLE);  // A program that this one executes is no guest.
  world = mmap(NULL, sizeof *world, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (world == MAP_FAILED) give_up("cannot map the simulator's memory");
  close(fd);
  world->mailboxes[process_number].load_offset = _r_debug.r_map->l_addr;
  become_guest(process_number);
}

static uint64_t take_work(void) {
  const int64_t work = self.work_mark - self.work_left;
  self.work_mark = self.work_left;
  self.work_logged += work;
  return (uint64_t)work;
}

uint64_t hand_over(enum GuestRequest request) {
  struct GuestMailbox* const box = self.box;
  show_true_value();
  box->request = request;
  box->subject.work = take_work();
  // The kernel's own signal of a child's end would run its handler out of turn.
  const uint64_t child_signal = 1ULL << (SIGCHLD - 1);
  uint64_t mask = 0;
  if (has_children) system_call(SYS_rt_sigprocmask, SIG_BLOCK, (long)&child_signal, (long)&mask, 8);
  __atomic_store_n(&world->turn_over, 1, __ATOMIC_SEQ_CST);
  system_call(SYS_futex, &world->turn_over, FUTEX_WAKE, 1, 0);
  await_turn();
  const uint64_t reply = box->reply;
  if (has_children) system_call(SYS_rt_sigprocmask, (void*)SIG_SETMASK, (long)&mask, 0, 8);
  return reply;
}

// A log that is nearly full is handed over at the next hook, so that no other guest runs between an
// entry and what it tells of.
void log_entry(struct GuestEntry entry) {
  struct GuestMailbox* const box = self.box;
  show_true_value();
  if (box->entry_count == guest_log_max) hand_over(request_turn);
  entry.work = take_work();
  box->log[box->entry_count++] = entry;
  if (box->entry_count >= guest_log_max - 16) self.work_left = self.work_mark = 0;
}

void log_system_call(uint64_t bytes_copied) {
  if (is_timed()) log_entry((struct GuestEntry){.event = event_system_call, .value = bytes_copied});
}

void log_wake(uint64_t key, uint64_t count) {
  log_entry((struct GuestEntry){.event = event_wake, .address = key, .value = count});
}

int64_t virtual_now(void) {
  if (!is_timed()) return self.box->now;
  const int64_t work = self.work_logged + self.work_mark - self.work_left;
  return self.box->now + work * (int64_t)world->access_ps / 1000;
}

static bool would_be_handled(int number) {
  sigset_t blocked;
  struct sigaction action;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  return !sigismember(&blocked, number) && sigaction(number, NULL, &action) == 0 &&
         action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL;
}

// The kernel does the rest: masks, signalfd and handlers, which may take turns or never return.
static bool raise_signals(void) {
  const int error = errno;
  bool handled = false;
  while (self.box->signals != 0) {
    const int number = __builtin_ctzll(self.box->signals) + 1;
    self.box->signals &= self.box->signals - 1;
    handled |= would_be_handled(number);
    raise(number);
  }
  errno = error;
  return handled;
}

void look_up(void) {
  if (self.box == NULL) {
    self.work_left = INT64_MAX;
    return;
  }
  if (self.box->signals == 0) hand_over(request_turn);
  take_work();
  self.work_left = self.work_mark = is_timed() ? work_per_timed_turn : work_per_untimed_turn;
  raise_signals();
}

void prepare_to_block(const char* call) {
  show_true_value();
  strncpy(self.box->call, call, sizeof self.box->call - 1);
  if (describe == NULL) return;
  // It may call the guest's own code, whose hooks are not to count.
  const struct Self before = self;
  self.box = NULL;
  self.work_left = INT64_MAX;
  describe(before.box->role, before.box->wait, guest_label_max);
  self = before;
}

enum Woken block(const char* call, const uint64_t* keys, uint32_t key_count, int64_t* timeout) {
  struct GuestMailbox* const box = self.box;
  if (key_count > guest_keys_max) give_up("one call waits for too many sockets");
  prepare_to_block(call);
  for (uint32_t i = 0; i < key_count; ++i) box->keys[i] = keys[i];
  box->key_count = key_count;
  box->timeout = timeout != NULL ? *timeout : -1;
  const int64_t began = virtual_now();
  const bool timed_out = hand_over(request_block) != 0;
  if (timeout != NULL) {
    const int64_t left = *timeout - (box->now - began);
    *timeout = left > 0 && !timed_out ? left : 0;
  }
  if (box->signals != 0) {
    self.work_left = self.work_mark = work_per_timed_turn;
    if (raise_signals()) return woken_by_handler;
  }
  return timed_out ? woken_by_timeout : woken_by_key;
}

// A program calls this to have its guests and waits named in its own words.
void shmlab_describe_with(Describer* function) { describe = function; }
