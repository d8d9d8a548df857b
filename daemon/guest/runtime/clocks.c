// Clocks, sleeps and timers, in virtual time.
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

// Every run begins on 1 January 2050, which is later than the time stamps in its data.
static const int64_t epoch = 2524608000LL * 1000000000;
static const int64_t accesses_per_reading = 50;  // About 20 ns.

static struct timespec timespec_of(int64_t time) {
  return (struct timespec){time / 1000000000, time % 1000000000};
}

int WRAPPED(clock_gettime)(clockid_t clock, struct timespec* time) {
  if (self.box == NULL) return clock_gettime(clock, time);
  self.work_left -= accesses_per_reading;
  if (self.work_left < 0) look_up();
  *time = timespec_of(epoch + virtual_now());
  return 0;
}

int WRAPPED(gettimeofday)(struct timeval* time, void* zone) {
  if (self.box == NULL) return gettimeofday(time, zone);
  struct timespec now;
  __wrap_clock_gettime(CLOCK_REALTIME, &now);
  *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

time_t WRAPPED(time)(time_t* result) {
  if (self.box == NULL) return time(result);
  const time_t now = timespec_of(epoch + virtual_now()).tv_sec;
  if (result != NULL) *result = now;
  return now;
}

// The host's figures would differ from run to run.
int WRAPPED(getrusage)(int who, struct rusage* usage) {
  if (self.box == NULL) return getrusage(who, usage);
  *usage = (struct rusage){0};
  return 0;
}

int WRAPPED(nanosleep)(const struct timespec* length, struct timespec* left) {
  if (self.box == NULL) return nanosleep(length, left);
  note_waiting();
  int64_t timeout = nanoseconds_in(length);
  while (true) {
    const enum Woken woken = block("nanosleep", NULL, 0, &timeout);
    if (woken == woken_by_timeout) return 0;
    if (woken == woken_by_handler) break;
  }
  if (left != NULL) *left = timespec_of(timeout);
  return errno = EINTR, -1;
}

int WRAPPED(usleep)(useconds_t microseconds) {
  const struct timespec length = timespec_of((int64_t)microseconds * 1000);
  return __wrap_nanosleep(&length, NULL);
}

unsigned WRAPPED(sleep)(unsigned seconds) {
  struct timespec left = {seconds, 0};
  return __wrap_nanosleep(&left, &left) == 0 ? 0 : (unsigned)left.tv_sec;
}

int WRAPPED(setitimer)(int which, const struct itimerval* timer, struct itimerval* old) {
  if (self.box == NULL) return setitimer(which, timer, old);
  if (which != ITIMER_REAL) return errno = EINVAL, -1;
  if (old != NULL) *old = (struct itimerval){0};
  log_system_call(0);
  log_entry((struct GuestEntry){.event = event_timer,
                                .address = (uint64_t)nanoseconds_in_timeval(&timer->it_interval),
                                .value = (uint64_t)nanoseconds_in_timeval(&timer->it_value)});
  return 0;
}

unsigned WRAPPED(alarm)(unsigned seconds) {
  if (self.box == NULL) return alarm(seconds);
  __wrap_setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {seconds, 0}}, NULL);
  return 0;
}
