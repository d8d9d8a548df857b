// Linked into a second copy of a plain server, around the lookup with which each request for a
// shared page begins. Every backend of pgbench adds its pages to one file, in the order of time.

// clang-format off
#include "postgres.h"
// clang-format on

#include <fcntl.h>
#include <unistd.h>

#include "storage/buf_internals.h"
#include "utils/guc.h"

int __real_BufTableLookup(BufferTag* tag, uint32 hash);
int __wrap_BufTableLookup(BufferTag* tag, uint32 hash);

int __wrap_BufTableLookup(BufferTag* tag, uint32 hash) {
  static int fd = -1;
  uint32 parts[5];  // Tablespace, database, relfilenode, fork and block, by any release's names.
  char line[64];
  StaticAssertStmt(sizeof parts == sizeof *tag, "a buffer's tag has another layout");
  if (application_name != NULL && strcmp(application_name, "pgbench") == 0) {
    memcpy(parts, tag, sizeof parts);
    if (fd < 0) fd = open("requests.csv", O_WRONLY | O_APPEND | O_CLOEXEC);
    snprintf(line, sizeof line, "%u,%u,%u,%u,%u\n", parts[0], parts[1], parts[2], parts[3],
             parts[4]);
    if (write(fd, line, strlen(line)) != (ssize_t)strlen(line))
      elog(PANIC, "cannot save a page request: %m");
  }
  return __real_BufTableLookup(tag, hash);
}
