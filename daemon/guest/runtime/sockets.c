// Sockets and pipes. Their data goes through the host's kernel; the runtime only numbers their
// ends, so that a sender knows whom it wakes. A world has one listening socket.
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

enum { descriptors_max = 1 << 15, listener_end = 1 };
static uint32_t ends[descriptors_max];
static int descriptor_limit;  // Above all that have had an end.

// Pairs of ends alternate between pipes and connections.
static uint32_t pipe_end(uint32_t count) { return 4 + count * 4 % (guest_ends_max - 4); }
static uint32_t connection_end(uint32_t count) { return pipe_end(count) + 2; }
bool is_connection(uint32_t end) { return (end & 2) != 0; }

// A datagram socket is taken to be connected to itself.
static const uint32_t loop_end = 2;
static uint32_t peer_of(uint32_t end) { return end == loop_end ? end : end ^ 1; }

uint32_t end_of(int fd) {
  return self.box != NULL && fd >= 0 && fd < descriptor_limit ? ends[fd] : 0;
}

static void give_end(int fd, uint32_t end) {
  if (fd >= descriptors_max) give_up("too many descriptors are open");
  if (fd >= descriptor_limit) descriptor_limit = fd + 1;
  ends[fd] = end;
  ++world->ends[end].holders;
}

void share_ends_with_child(void) {
  for (int fd = 0; fd < descriptor_limit; ++fd) world->ends[ends[fd]].holders += ends[fd] != 0;
}

void forget_descriptor(int fd) {
  forget_interest(fd);
  const uint32_t end = end_of(fd);
  if (end == 0) return;
  if (world->ends[end].holders == 1) hand_over(request_turn);
  ends[fd] = 0;
  if (--world->ends[end].holders == 0) log_wake(peer_of(end), UINT64_MAX);
}

void release_ends(void) {
  for (int fd = 0; fd < descriptor_limit; ++fd) {
    if (ends[fd] == 0) continue;
    forget_descriptor(fd);
    close(fd);
  }
}

static int paired(int result, const int fds[2]) {
  if (self.box == NULL || result != 0) return result;
  const uint32_t end = pipe_end(world->pipes++);
  give_end(fds[0], end);
  give_end(fds[1], end + 1);
  return 0;
}

int WRAPPED(pipe)(int fds[2]) { return paired(pipe(fds), fds); }
int WRAPPED(pipe2)(int fds[2], int flags) { return paired(pipe2(fds, flags), fds); }

int WRAPPED(socketpair)(int domain, int type, int protocol, int fds[2]) {
  return paired(socketpair(domain, type, protocol, fds), fds);
}

int WRAPPED(listen)(int fd, int backlog) {
  if (self.box != NULL) give_end(fd, listener_end);
  return listen(fd, backlog);
}

// The kernel accepts connections in the order in which they were made.
int WRAPPED(connect)(int fd, const struct sockaddr* address, socklen_t length) {
  if (self.box == NULL) return connect(fd, address, length);
  hand_over(request_turn);
  log_system_call(0);
  if (connect(fd, address, length) != 0) return -1;
  int type = 0;
  getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  give_end(fd, type == SOCK_DGRAM ? loop_end : connection_end(world->connects++));
  if (type != SOCK_DGRAM) log_wake(listener_end, UINT64_MAX);
  return 0;
}

int WRAPPED(accept)(int fd, struct sockaddr* address, socklen_t* length) {
  if (!await_readable(fd)) return -1;
  log_system_call(0);
  const int accepted = accept(fd, address, length);
  if (self.box != NULL && accepted >= 0) give_end(accepted, connection_end(world->accepts++) + 1);
  return accepted;
}

static bool await_ready(int fd, short events, const char* call) {
  struct pollfd wanted = {.fd = fd, .events = events};
  if ((fcntl(fd, F_GETFL) & O_NONBLOCK) != 0) return true;
  return poll_on_model(call, &wanted, 1, NULL) > 0;
}

bool await_readable(int fd) { return end_of(fd) == 0 || await_ready(fd, POLLIN, "read"); }

// What is sent ahead of its time could be read early, unless the reader sleeps until it is woken.
bool await_writable(int fd) {
  const uint32_t end = end_of(fd);
  if (end == 0) return true;
  if (is_timed() && is_connection(end) && !world->ends[peer_of(end)].awaited_alone) {
    hand_over(request_turn);
  }
  return await_ready(fd, POLLOUT, "write");
}

void after_sending(int fd) {
  if (end_of(fd) != 0) log_wake(peer_of(end_of(fd)), UINT64_MAX);
}

void after_receiving(int fd) {
  const uint32_t end = end_of(fd);
  if (end != 0 && world->ends[peer_of(end)].awaits_room) log_wake(peer_of(end), UINT64_MAX);
}

ssize_t WRAPPED(recv)(int fd, void* buffer, size_t bytes, int flags) {
  if ((flags & MSG_DONTWAIT) == 0 && !await_readable(fd)) return -1;
  const ssize_t result = recv(fd, buffer, bytes, flags);
  log_system_call(result > 0 ? (uint64_t)result : 0);
  if (result > 0) after_receiving(fd);
  return result;
}

ssize_t WRAPPED(send)(int fd, const void* buffer, size_t bytes, int flags) {
  if (!await_writable(fd)) return -1;
  const ssize_t result = send(fd, buffer, bytes, flags | (self.box != NULL ? MSG_DONTWAIT : 0));
  log_system_call(result > 0 ? (uint64_t)result : 0);
  if (result > 0) after_sending(fd);
  return result;
}
