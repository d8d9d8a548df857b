// Shared mappings. The simulator maps each too, and says at which address.
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

static void* map_shared(size_t bytes, int protection, int fd) {
  hand_over(request_turn);  // The socket is to hold only this guest's descriptor.
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
  const struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr* const header = CMSG_FIRSTHDR(&message);
  *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &fd, sizeof fd);
  if (sendmsg(simulator_socket, &message, 0) != 0) return MAP_FAILED;
  self.box->subject = (struct GuestEntry){.value = bytes};
  void* const address = (void*)hand_over(request_map);
  return mmap(address, bytes, protection, MAP_SHARED | MAP_FIXED, fd, 0);
}

void* WRAPPED(mmap)(void* hint, size_t bytes, int protection, int flags, int fd, off_t offset) {
  const bool is_ours = (flags & (MAP_SHARED | MAP_FIXED)) == MAP_SHARED && offset == 0 &&
                       (protection & PROT_WRITE) != 0;
  if (self.box == NULL || !is_ours) return mmap(hint, bytes, protection, flags, fd, offset);
  if ((flags & MAP_ANONYMOUS) == 0) return map_shared(bytes, protection, fd);
  const int memory = memfd_create("guest", MFD_CLOEXEC);
  if (memory < 0) return MAP_FAILED;
  void* const address =
      ftruncate(memory, (off_t)bytes) == 0 ? map_shared(bytes, protection, memory) : MAP_FAILED;
  close(memory);
  return address;
}

int WRAPPED(munmap)(void* address, size_t bytes) {
  if (self.box != NULL && is_shared(address)) {
    log_system_call(0);
    log_entry((struct GuestEntry){.event = event_unmap, .address = (uint64_t)address});
  }
  return munmap(address, bytes);
}
