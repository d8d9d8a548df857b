// Files are the host's own, and always in its cache: a call costs the kernel's time and a copy.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <unistd.h>

#include "daemon/guest/runtime/runtime.h"

static int random_fd = -1;

// Each guest's bytes follow from the seed: Vigna's SplitMix64.
static ssize_t fill_at_random(void* buffer, size_t bytes) {
  static uint64_t drawn;
  for (size_t i = 0; i < bytes; ++i) {
    uint64_t value = world->seed + (((uint64_t)self.number << 32) + ++drawn) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    ((uint8_t*)buffer)[i] = (uint8_t)(value >> 56);
  }
  return (ssize_t)bytes;
}

ssize_t WRAPPED(getrandom)(void* buffer, size_t bytes, unsigned flags) {
  return self.box != NULL ? fill_at_random(buffer, bytes) : getrandom(buffer, bytes, flags);
}

int WRAPPED(open)(const char* path, int flags, mode_t mode) {
  log_system_call(0);
  const int fd = open(path, flags, mode);
  if (self.box != NULL && strcmp(path, "/dev/urandom") == 0) random_fd = fd;
  return fd;
}

int WRAPPED(close)(int fd) {
  log_system_call(0);
  if (fd == random_fd) random_fd = -1;
  if (self.box != NULL) forget_descriptor(fd);
  return close(fd);
}

off_t WRAPPED(lseek)(int fd, off_t offset, int whence) {
  log_system_call(0);
  return lseek(fd, offset, whence);
}

static ssize_t copied(ssize_t result, const struct iovec* pieces, int piece_count,
                      enum GuestEvent event, struct GuestOrigin origin) {
  size_t left = result > 0 ? (size_t)result : 0;
  log_system_call(left);
  for (int i = 0; i < piece_count && left > 0; ++i) {
    const size_t bytes = pieces[i].iov_len < left ? pieces[i].iov_len : left;
    touch_range(pieces[i].iov_base, bytes, event, origin);
    left -= bytes;
  }
  return result;
}
#define COPIED(result, buffer, bytes, event) \
  copied(result, &(struct iovec){(void*)(buffer), bytes}, 1, event, ORIGIN)

ssize_t WRAPPED(read)(int fd, void* buffer, size_t bytes) {
  if (fd == random_fd && self.box != NULL) return fill_at_random(buffer, bytes);
  if (!await_readable(fd)) return -1;
  const ssize_t result = read(fd, buffer, bytes);
  if (result > 0) after_receiving(fd);
  return COPIED(result, buffer, bytes, event_write);
}

ssize_t WRAPPED(write)(int fd, const void* buffer, size_t bytes) {
  if (!await_writable(fd)) return -1;
  const ssize_t result = COPIED(write(fd, buffer, bytes), buffer, bytes, event_read);
  if (result > 0) after_sending(fd);
  return result;
}

ssize_t WRAPPED(pread)(int fd, void* buffer, size_t bytes, off_t offset) {
  return COPIED(pread(fd, buffer, bytes, offset), buffer, bytes, event_write);
}

ssize_t WRAPPED(pwrite)(int fd, const void* buffer, size_t bytes, off_t offset) {
  return COPIED(pwrite(fd, buffer, bytes, offset), buffer, bytes, event_read);
}

ssize_t WRAPPED(preadv)(int fd, const struct iovec* pieces, int count, off_t offset) {
  return copied(preadv(fd, pieces, count, offset), pieces, count, event_write, ORIGIN);
}

ssize_t WRAPPED(pwritev)(int fd, const struct iovec* pieces, int count, off_t offset) {
  return copied(pwritev(fd, pieces, count, offset), pieces, count, event_read, ORIGIN);
}

// The data is thrown away after the run, so the host need not flush it.
static int flush(const char* call) {
  prepare_to_block(call);
  hand_over(request_flush);
  return 0;
}

int WRAPPED(fsync)(int fd) { return self.box != NULL ? flush("fsync") : fsync(fd); }
int WRAPPED(fdatasync)(int fd) { return self.box != NULL ? flush("fdatasync") : fdatasync(fd); }

int WRAPPED(sync_file_range)(int fd, off_t offset, off_t bytes, unsigned flags) {
  log_system_call(0);
  return self.box != NULL ? 0 : sync_file_range(fd, offset, bytes, flags);
}

static ssize_t write_tally(void* cookie, const char* text, size_t bytes) {
  (void)cookie;
  if (self.box == NULL) return (ssize_t)bytes;
  const uint32_t kept = bytes < guest_text_max ? (uint32_t)bytes : guest_text_max;
  if (self.box->text_bytes + kept > guest_text_max || self.box->entry_count == guest_log_max) {
    hand_over(request_turn);
  }
  memcpy(self.box->text + self.box->text_bytes, text, kept);
  log_entry((struct GuestEntry){.event = event_line, .bytes = kept, .value = self.box->text_bytes});
  self.box->text_bytes += kept;
  return (ssize_t)bytes;
}

FILE* WRAPPED(fopen)(const char* path, const char* mode) {
  const size_t prefix_bytes = self.box != NULL ? strlen(world->tally) : 0;
  if (prefix_bytes == 0 || strncmp(path, world->tally, prefix_bytes) != 0) return fopen(path, mode);
  FILE* const file = fopencookie(NULL, mode, (cookie_io_functions_t){.write = write_tally});
  if (file != NULL) setlinebuf(file);
  return file;
}
