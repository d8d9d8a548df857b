// A page that the process has pinned: what a `hints` strategy is given to work on.
#pragma once

#include "shm/buffers/user.hpp"
#include "shm/hints/buffer_pages.hpp"

namespace shmlab {

struct PinnedPage {
  PinnedPage() = default;
  PinnedPage(BufferUser& own_user, const BufferPages& buffer_pages, BufferId pinned_buffer);

  BufferUser* user = nullptr;
  const BufferPages* pages = nullptr;
  BufferId buffer = no_buffer;
  std::byte* own_record = nullptr;  // The strategy's `PerBuffer`, if it has one.
  Mode mode = Mode::none;           // For a strategy that needs to know what it holds.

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

  // The header's operations, for use once a tuple. Going through Descriptors costs several times
  // the atomic instruction that is being measured, so the first attempt is made on the bare word.

  template <typename Change>
  [[gnu::always_inline]] BufferState update_state(Change change) const {
    if (bare_state_ != nullptr) [[likely]] {
      BufferState seen =
          bare_state_->load(cpu::acquire);  // Acquire: a refusal may rest on it alone.
      if ((seen & buffer_state::locked) == 0) [[likely]] {
        const std::optional<BufferState> wanted = change(seen);
        if (!wanted || bare_state_->compare_exchange(seen, *wanted)) return seen;
      }
    }
    return update_slowly(change);
  }

  // The holder may not change the state.
  [[gnu::always_inline]] BufferState lock_header() {
    if (bare_state_ != nullptr) [[likely]] {
      locked_state_ = bare_state_->fetch_or(buffer_state::locked);
      locked_bare_ = (locked_state_ & buffer_state::locked) == 0;
    }
    if (!locked_bare_) [[unlikely]] {
      return lock_slowly();
    }
    header_acquires_->add(1);
    return locked_state_;
  }
  [[gnu::always_inline]] void unlock_header() const {
    if (!locked_bare_) [[unlikely]] {
      return unlock_slowly();
    }
    bare_state_->store(locked_state_,
                       cpu::release);  // Publishes the hint to the header's next holder.
  }

 private:
  template <typename Change>
  [[gnu::noinline]] BufferState update_slowly(Change change) const {
    return descriptors().update(client(), buffer, change);
  }
  BufferState lock_slowly();
  void unlock_slowly() const;

  cpu::Atomic<BufferState>* bare_state_ = nullptr;
  bool locked_bare_ = false;
  BufferState locked_state_ = 0;
  cpu::Observed<uint64_t>* header_acquires_ = nullptr;
};

}  // namespace shmlab
