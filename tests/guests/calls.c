// calls NAME: uses one part of libc or of the CPU, and prints what came of it.
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long microseconds(void) {
  static struct timespec first;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (first.tv_sec == 0) first = now;
  return (now.tv_sec - first.tv_sec) * 1000000 + (now.tv_nsec - first.tv_nsec) / 1000;
}
static long milliseconds(void) { return microseconds() / 1000; }

static volatile uint32_t* shared_word(int fd) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
}

static volatile sig_atomic_t signals;
static void count_signal(int number) { signals += number != 0; }

static void timers(void) {
  signal(SIGALRM, count_signal);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {3600, 0}}, NULL);
  const unsigned left = sleep(5000);
  printf("woken at %ld s with %u left; ", milliseconds() / 1000, left);
  const long began = microseconds();
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 500}}, NULL);
  while (signals < 2) continue;
  printf("interrupted after %ld00 us", (microseconds() - began) / 100);
}

static void children(void) {
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGURG);
  sigprocmask(SIG_BLOCK, &mask, NULL);
  const pid_t child = fork();
  if (child == 0) {
    const int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, signalfd(-1, &mask, 0), &event);
    exit(epoll_wait(set, &event, 1, 1000) == 1 ? (int)milliseconds() : 99);
  }
  usleep(20000);
  kill(child, SIGURG);
  int status = 0;
  const pid_t ended = waitpid(child, &status, 0);
  printf("child %d woke at %d ms; kill then gives %d", ended - getpid(), WEXITSTATUS(status),
         kill(child, 0));
}

// More than a socket holds, so that each side must wait for the other.
static void sockets(void) {
  static char block[50000];
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  if (fork() == 0) {
    usleep(7000);
    for (ssize_t sent = 0; sent < 2000000;) {
      const ssize_t left = 2000000 - sent;
      sent += send(ends[1], block, left < 50000 ? (size_t)left : 50000, 0);
    }
    exit(0);
  }
  close(ends[1]);
  long total = recv(ends[0], block, 1, 0);
  const long first_at = milliseconds();
  for (ssize_t got = 1; got > 0; total += got) got = recv(ends[0], block, sizeof block, 0);
  printf("%ld bytes from %ld ms on", total, first_at);
}

static pthread_barrier_t barrier;
static void* nap(void* length) {
  usleep((useconds_t)(uintptr_t)length);
  pthread_barrier_wait(&barrier);
  return (void*)milliseconds();
}

static void threads(void) {
  pthread_t short_one;
  pthread_t long_one;
  void* passed_at = NULL;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&short_one, NULL, nap, (void*)1000);
  pthread_create(&long_one, NULL, nap, (void*)30000);
  pthread_join(short_one, &passed_at);
  pthread_join(long_one, NULL);
  printf("passed at %ld ms on one of %ld CPUs", (long)passed_at, sysconf(_SC_NPROCESSORS_ONLN));
}

// Each maps the file for itself, as with dynamic shared memory.
static void futexes(void) {
  const int fd = open("segment", O_RDWR | O_CREAT, 0600);
  if (ftruncate(fd, 4096) != 0) return;
  if (fork() == 0) {
    volatile uint32_t* const word = shared_word(fd);
    usleep(5000);
    *word = 7;
    exit((int)syscall(SYS_futex, word, FUTEX_WAKE, 9));
  }
  volatile uint32_t* const word = shared_word(fd);
  while (*word == 0) syscall(SYS_futex, word, FUTEX_WAIT, 0, NULL);
  printf("saw %u at %ld ms; ", *word, milliseconds());
  int status = 0;
  wait(&status);
  printf("%d woken", WEXITSTATUS(status));
}

static void spins(void) {
  volatile uint32_t* const word = shared_word(-1);
  if (fork() == 0) usleep(2000), *word = 1, exit(0);
  usleep(1);
  const long began = microseconds();
  long rounds = 0;
  for (; *word == 0; ++rounds) __builtin_ia32_pause();
  printf("%ld ns a round", (microseconds() - began) * 1000 / rounds);
}

static void flushes(void) {
  printf("%d at ", fdatasync(STDOUT_FILENO)), printf("%ld ms", milliseconds());
}

static void draws(void) {
  uint64_t drawn = 0;
  if (read(open("/dev/urandom", O_RDONLY), &drawn, sizeof drawn) < 0) return;
  printf("%lx %p %d %ld", drawn, (void*)&drawn, getpid(), (long)time(NULL));
}

// The red zone, the flags and each kind of register must outlast a hook that hands over.
static void registers(void) {
  volatile uint32_t* const word = shared_word(-1);
  if (fork() == 0) __atomic_fetch_add(word, 5, __ATOMIC_SEQ_CST), exit(0);
  uint64_t sum = 0;
  __asm__ volatile(
      "movq $1, -8(%%rsp); movq $2, %%rdi; movq $4, %%rsi; movq $8, %%r11; movq $16, %%rcx\n"
      "movq $32, %%rdx; movq %%rdx, %%xmm0; stc\n"
      "lock incl (%1)\n"
      "adcq -8(%%rsp), %0; addq %%rdi, %0; addq %%rsi, %0; addq %%r11, %0; addq %%rcx, %0\n"
      "addq %%rdx, %0; movq %%xmm0, %%rdx; addq %%rdx, %0"
      : "+a"(sum)
      : "b"(word)
      : "rdi", "rsi", "r11", "rcx", "rdx", "xmm0", "memory", "cc");
  wait(NULL);
  printf("%lu %u", sum, *word);
}

static void crashes(void) {
  int status = 0;
  if (fork() == 0) raise(SIGSEGV);
  wait(&status);
  printf("signal %d", WTERMSIG(status));
}

static void escapes(void) { pause(); }

int main(int count, char** words) {
#define CALL(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*function)(void);
  } calls[] = {CALL(timers),  CALL(children),  CALL(sockets), CALL(threads),
               CALL(futexes), CALL(spins),     CALL(flushes), CALL(draws),
               CALL(crashes), CALL(registers), CALL(escapes)};
  microseconds();
  for (size_t call = 0; count == 2 && call < sizeof calls / sizeof *calls; ++call) {
    if (strcmp(words[1], calls[call].name) == 0) return calls[call].function(), 0;
  }
  return 2;
}
