// A page that the process has pinned: what a `hints` strategy is given to work on.
#pragma once

#include "shm/buffers/user.hpp"
#include "shm/hints/buffer_pages.hpp"

namespace shmlab {

struct PinnedPage {
  BufferUser* user;
  const BufferPages* pages;
  BufferId buffer = no_buffer;
  // For strategies to note what the process holds.
  Mode mode = Mode::none;
  BufferState locked_state = 0;

  Client& client() const { return user->client; }
  const Descriptors& descriptors() const { return user->descriptors; }
  HeapPage& contents() const { return pages->page(buffer); }

  // MarkBufferDirtyHint: out of line, as it is in PostgreSQL.
  void mark_dirty_for_hint() const;
  // MarkBufferDirty, under the exclusive content lock.
  void mark_dirty() const;

  enum class Start : uint8_t { started, not_needed, setting_hints };
  // Sets IO_IN_PROGRESS. Never waits: a page that another process is writing is not needed.
  Start try_start_write() const;
};

}  // namespace shmlab
