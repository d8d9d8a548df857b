// The queue's pages. They stay in memory, where PostgreSQL's spill to files. A deleted page's frame
// is the next to be used, so memory follows the distance from tail to head and not the traffic.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/notify/entry.hpp"

namespace shmlab::notify {

// How an entry's transaction ended. It stands in for the commit log, and lives as long as the
// entry.
struct Outcome {
  static constexpr uint64_t aborted = 0;

  uint64_t stamp;  // Otherwise the sender's own number for the notification, for checks.
  Nanoseconds ended_at;
};

struct alignas(cpu::apart_bytes) Frame {
  std::array<char, queue_page_bytes> bytes;
  std::array<cpu::Plain<Outcome>, page_entries_max> outcomes;  // Rule 4 guards these.
  cpu::Plain<uint64_t> page;
  cpu::Plain<uint32_t> next_free;
  SHMLAB_FIELDS(bytes, outcomes, page, next_free)

  cpu::Plain<Outcome>& outcome_of(Position entry) {
    return outcomes[entry.offset() / entry_bytes_min];
  }
};

// Every call needs lock(): shared for find(), otherwise exclusive.
class Pages {
 public:
  Pages(Layout& layout, uint32_t capacity)
      : lock_(layout, "NotifySLRU"),
        free_(layout.one<FreeFrames>("NotifyFreeFrames")),
        frame_of_(layout.array<cpu::Plain<uint32_t>>("NotifyPageTable", capacity)),
        usual_frames_(layout.array<Frame>("NotifyPage", std::min(capacity, usual_frames_max))),
        spare_frames_(layout.array<Frame>("NotifySparePage", capacity - usual_frames_.size(),
                                          Paging::sparse)) {}

  LwLock lock() const { return lock_[0]; }
  uint64_t capacity() const { return frame_of_.size(); }

  // Zeroed memory already has page 0 in frame 0.
  void initialise() const {
    free_->first.init(no_frame);
    free_->first_untouched.init(1);
  }

  Frame& find(uint64_t page) const {
    Frame& frame = frame_at(frame_of_[page % capacity()].get());
    if (frame.page.get() != page) fail("notify-queue", "page {} is needed but was deleted", page);
    return frame;
  }

  void add(uint64_t page) const {
    uint32_t index = free_->first.get();
    if (index != no_frame) {
      free_->first.set(frame_at(index).next_free.get());
    } else {
      index = free_->first_untouched.get();
      if (index == capacity()) fail("notify-queue", "page {} would replace one in use", page);
      free_->first_untouched.set(index + 1);
    }
    Frame& frame = frame_at(index);
    cpu::touch(frame.bytes.data(), frame.bytes.size(), cpu::Access::write);
    frame.bytes.fill(0);
    frame.page.set(page);
    frame_of_[page % capacity()].set(index);
  }

  void remove(uint64_t page) const {
    Frame& frame = find(page);
    frame.page.set(no_page);
    frame.next_free.set(free_->first.get());
    free_->first.set(frame_of_[page % capacity()].get());
  }

 private:
  // Enough while listeners keep up. They are mapped in advance, since a page fault would cost a
  // listener more than the wake-up that is being measured.
  static constexpr uint32_t usual_frames_max = 64;
  static constexpr uint32_t no_frame = UINT32_MAX;
  static constexpr uint64_t no_page = UINT64_MAX;

  struct FreeFrames {
    cpu::Plain<uint32_t> first;
    cpu::Plain<uint32_t> first_untouched;
    SHMLAB_FIELDS(first, first_untouched)
  };

  Frame& frame_at(uint32_t index) const {
    return index < usual_frames_max ? usual_frames_[index]
                                    : spare_frames_[index - usual_frames_max];
  }

  LwLocks lock_;
  FreeFrames* free_;
  Array<cpu::Plain<uint32_t>> frame_of_;  // By page number, modulo the capacity.
  Array<Frame> usual_frames_;
  Array<Frame> spare_frames_;
};

}  // namespace shmlab::notify
