// Processes, threads and signals.
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

static pid_t parent_pid = 1;

static struct GuestMailbox* mailbox_of(pid_t pid) {
  const uint32_t number = (uint32_t)(pid - guest_pid_of(0));
  return number < world->guest_count ? &world->mailboxes[number] : NULL;
}

pid_t WRAPPED(getpid)(void) { return self.box != NULL ? guest_pid_of(process_number) : getpid(); }
pid_t WRAPPED(getppid)(void) { return self.box != NULL ? parent_pid : getppid(); }
int WRAPPED(sched_getcpu)(void) { return self.box != NULL ? (int)self.box->cpu : sched_getcpu(); }

int WRAPPED(get_nprocs)(void) { return self.box != NULL ? (int)world->cpus : get_nprocs(); }

long WRAPPED(sysconf)(int name) {
  const bool counts_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return self.box != NULL && counts_cpus ? world->cpus : sysconf(name);
}

int WRAPPED(getcpu)(unsigned* cpu, unsigned* node) {
  if (self.box == NULL) return getcpu(cpu, node);
  if (cpu != NULL) *cpu = self.box->cpu;
  if (node != NULL) *node = self.box->node;
  return 0;
}

int WRAPPED(sched_yield)(void) {
  if (self.box == NULL) return sched_yield();
  note_waiting();
  log_entry((struct GuestEntry){.event = event_yield});
  hand_over(request_turn);
  return 0;
}

pid_t WRAPPED(fork)(void) {
  if (self.box == NULL) return fork();
  hand_over(request_turn);  // The child is not to inherit what the log has yet to say.
  const uint32_t child = new_guest();
  const pid_t host_pid = fork();
  if (host_pid < 0) return host_pid;
  if (host_pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    parent_pid = guest_pid_of(process_number);
    process_number = child;
    has_children = false;
    become_guest(child);
    return 0;
  }
  has_children = true;
  share_ends_with_child();
  world->mailboxes[child].host_pid = host_pid;
  log_entry((struct GuestEntry){.event = event_fork, .address = child, .value = host_pid});
  return guest_pid_of(child);
}

__attribute__((destructor)) static void leave_world(void) {
  if (self.box == NULL) return;
  release_ends();
  hand_over(request_exit);
  self.box = NULL;
}

void WRAPPED(_exit)(int status) {
  leave_world();
  _exit(status);
}

// A real signal would run its handler out of turn, so the receiver raises it itself. A process
// group stands for its leader.
int WRAPPED(kill)(pid_t pid, int number) {
  if (self.box == NULL) return kill(pid, number);
  const struct GuestMailbox* const target = mailbox_of(abs(pid));
  if (target == NULL || !target->alive) return errno = ESRCH, -1;
  log_system_call(0);
  if (number == 0) return 0;
  if (target == self.box) return raise(number);
  log_entry((struct GuestEntry){
      .event = event_signal, .address = (uint64_t)(target - world->mailboxes), .value = number});
  return 0;
}

static pid_t virtual_pid_of(pid_t host_pid) {
  for (uint32_t number = world->guest_count; number-- > 0;) {
    if (world->mailboxes[number].host_pid == host_pid) return guest_pid_of(number);
  }
  return host_pid;
}

pid_t WRAPPED(waitpid)(pid_t pid, int* status, int options) {
  if (self.box == NULL) return waitpid(pid, status, options);
  const struct GuestMailbox* const child = mailbox_of(pid);
  while (true) {
    const pid_t ended = waitpid(child != NULL ? child->host_pid : pid, status, options | WNOHANG);
    if (ended > 0) return virtual_pid_of(ended);
    if (ended < 0 || (options & WNOHANG) != 0) return ended;
    block("waitpid", NULL, 0, NULL);  // A child's end sends a signal.
  }
}

pid_t WRAPPED(wait)(int* status) { return __wrap_waitpid(-1, status, 0); }

struct Thread {
  void* (*body)(void*);
  void* argument;
  uint32_t number;
  pthread_t handle;
  struct Thread* next;
};
static struct Thread* threads;

static void* live(void* argument) {
  const struct Thread* const thread = argument;
  become_guest(thread->number);
  void* const result = thread->body(thread->argument);
  hand_over(request_exit);
  self.box = NULL;
  return result;
}

int WRAPPED(pthread_create)(pthread_t* handle, const pthread_attr_t* attributes,
                            void* (*body)(void*), void* argument) {
  if (self.box == NULL) return pthread_create(handle, attributes, body, argument);
  struct Thread* const thread = malloc(sizeof *thread);
  if (thread == NULL) return EAGAIN;
  *thread = (struct Thread){body, argument, new_guest(), .next = threads};
  const int error = pthread_create(handle, attributes, live, thread);
  if (error != 0) return error;
  thread->handle = *handle;
  threads = thread;
  log_entry((struct GuestEntry){.event = event_thread, .address = thread->number});
  return 0;
}

int WRAPPED(pthread_join)(pthread_t handle, void** result) {
  for (const struct Thread* thread = threads; thread != NULL; thread = thread->next) {
    if (!pthread_equal(thread->handle, handle)) continue;
    const uint64_t key = guest_end_key(thread->number);
    while (world->mailboxes[thread->number].alive) block("pthread_join", &key, 1, NULL);
    break;
  }
  return pthread_join(handle, result);
}
