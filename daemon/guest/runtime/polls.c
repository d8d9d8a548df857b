// poll, select and epoll: a try without waiting, and then a virtual sleep on the sockets' ends.
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "daemon/guest/runtime/runtime.h"

// What each epoll set holds of sockets and pipes.
enum { interests_max = 64 };
static struct Interest {
  int set;
  struct pollfd wanted;
} interests[interests_max];
static int interest_count;

// Each try gives the number of descriptors that are ready, or -1.
struct Poll {
  const char* call;
  int (*try)(const struct Poll*);
  struct pollfd* fds;
  nfds_t count;
  int set;
  struct epoll_event* events;
  int events_max;
};

static void mark_awaited(const struct Poll* polled, bool awaited) {
  uint32_t connections = 0;
  uint32_t connection = 0;
  for (nfds_t i = 0; i < polled->count; ++i) {
    const uint32_t end = end_of(polled->fds[i].fd);
    world->ends[end].awaits_room = awaited && (polled->fds[i].events & POLLOUT) != 0;
    if (is_connection(end)) ++connections, connection = end;
  }
  if (connections == 1) world->ends[connection].awaited_alone = awaited;
}

static int await(const struct Poll* polled, int64_t* timeout) {
  int ready = polled->try(polled);
  if (ready != 0 || (timeout != NULL && *timeout == 0)) return log_system_call(0), ready;
  uint64_t keys[guest_keys_max + 1];
  uint32_t key_count = 0;
  for (nfds_t i = 0; i < polled->count && key_count <= guest_keys_max; ++i) {
    if (end_of(polled->fds[i].fd) != 0) keys[key_count++] = end_of(polled->fds[i].fd);
  }
  while (true) {
    mark_awaited(polled, true);
    const enum Woken woken = block(polled->call, keys, key_count, timeout);
    mark_awaited(polled, false);
    if (woken == woken_by_handler) return errno = EINTR, -1;
    ready = polled->try(polled);
    if (ready != 0 || woken == woken_by_timeout) return ready;
  }
}

static int try_poll(const struct Poll* polled) { return poll(polled->fds, polled->count, 0); }

int poll_on_model(const char* call, struct pollfd* fds, nfds_t count, int64_t* timeout) {
  return await(&(struct Poll){call, try_poll, fds, count}, timeout);
}

int WRAPPED(poll)(struct pollfd* fds, nfds_t count, int milliseconds) {
  if (self.box == NULL) return poll(fds, count, milliseconds);
  int64_t timeout = (int64_t)milliseconds * 1000000;
  return poll_on_model("poll", fds, count, milliseconds < 0 ? NULL : &timeout);
}

int WRAPPED(ppoll)(struct pollfd* fds, nfds_t count, const struct timespec* limit,
                   const sigset_t* mask) {
  if (self.box == NULL) return ppoll(fds, count, limit, mask);
  if (mask != NULL) give_up("ppoll with a signal mask is not modelled");
  int64_t timeout = limit != NULL ? nanoseconds_in(limit) : 0;
  return poll_on_model("ppoll", fds, count, limit != NULL ? &timeout : NULL);
}

int WRAPPED(select)(int limit, fd_set* reading, fd_set* writing, fd_set* failing,
                    struct timeval* time) {
  if (self.box == NULL) return select(limit, reading, writing, failing, time);
  if (limit == 0 && time != NULL) return __wrap_usleep(nanoseconds_in_timeval(time) / 1000);
  struct pollfd fds[FD_SETSIZE];
  nfds_t count = 0;
  for (int fd = 0; fd < limit && fd < FD_SETSIZE; ++fd) {
    const short events = (short)((reading != NULL && FD_ISSET(fd, reading) ? POLLIN : 0) |
                                 (writing != NULL && FD_ISSET(fd, writing) ? POLLOUT : 0));
    if (events != 0) fds[count++] = (struct pollfd){.fd = fd, .events = events};
  }
  int64_t timeout = time != NULL ? nanoseconds_in_timeval(time) : 0;
  if (poll_on_model("select", fds, count, time != NULL ? &timeout : NULL) < 0) return -1;
  return select(limit, reading, writing, failing, &(struct timeval){0});
}

static void forget_where(int set, int fd) {
  int kept = 0;
  for (int i = 0; i < interest_count; ++i) {
    const struct Interest each = interests[i];
    const bool goes =
        set < 0 ? each.set == fd || each.wanted.fd == fd : each.set == set && each.wanted.fd == fd;
    if (!goes) interests[kept++] = each;
  }
  interest_count = kept;
}

void forget_interest(int fd) { forget_where(-1, fd); }

int WRAPPED(epoll_ctl)(int set, int operation, int fd, struct epoll_event* event) {
  log_system_call(0);
  if (epoll_ctl(set, operation, fd, event) != 0) return -1;
  if (end_of(fd) == 0) return 0;
  forget_where(set, fd);
  if (operation == EPOLL_CTL_DEL) return 0;
  if (interest_count == interests_max) give_up("epoll sets hold too many sockets");
  interests[interest_count++] = (struct Interest){set, {.fd = fd, .events = (short)event->events}};
  return 0;
}

static int try_epoll(const struct Poll* polled) {
  return epoll_wait(polled->set, polled->events, polled->events_max, 0);
}

int WRAPPED(epoll_wait)(int set, struct epoll_event* events, int events_max, int milliseconds) {
  if (self.box == NULL) return epoll_wait(set, events, events_max, milliseconds);
  struct pollfd fds[interests_max];
  struct Poll polled = {"epoll_wait", try_epoll, fds, 0, set, events, events_max};
  for (int i = 0; i < interest_count; ++i) {
    if (interests[i].set == set) fds[polled.count++] = interests[i].wanted;
  }
  int64_t timeout = (int64_t)milliseconds * 1000000;
  return await(&polled, milliseconds < 0 ? NULL : &timeout);
}
