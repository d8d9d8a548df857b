// The write-ahead log, as it lies in the segment. WalUser is one process's way into it.
#pragma once

#include "shm/locks/progress_lock.hpp"
#include "shm/segment/segment.hpp"
#include "shm/wal/reservations.hpp"
#include "shm/wal/settings.hpp"

namespace shmlab {

using WalPage = uint64_t;

// Guarded by WalInfo.
struct WalRequests {
  cpu::Plain<WalPosition> write;
  cpu::Plain<WalPosition> async_commit;
  cpu::Plain<bool> writer_hibernates;
  SHMLAB_FIELDS(write, async_commit, writer_hibernates)
};

// One line, as in PostgreSQL: each write of WAL takes from the inserters a word that they all read.
struct WalResults {
  cpu::Atomic<WalPosition> copied;   // Only with `wal-positions atomic`.
  cpu::Atomic<WalPosition> written;  // These two change under WALWrite and WalInfo.
  cpu::Atomic<WalPosition> flushed;
  cpu::Plain<WalPage> next_page;  // To be given a buffer. Guarded by WALBufMapping.
  cpu::Plain<uint32_t> timeline;  // Never changes.
  SHMLAB_FIELDS(copied, written, flushed, next_page, timeline)
};

// What stands in for the file. It is no shared memory in PostgreSQL, so no engine is shown it.
struct WalDevice {
  WalReader reader;  // Has seen all that was written. Guarded by WALWrite.
  cpu::Observed<WalPosition> durable;
  cpu::Observed<Nanoseconds> background_sync_time;  // Set by the newest run.
};

class Wal : public Part {
 public:
  static constexpr WalPage first_page = 1;

  explicit Wal(Segment& segment);

  WalPage page_of(WalPosition position) const { return position / usable_bytes; }
  WalPosition start_of(WalPage page) const { return page * usable_bytes; }
  std::byte* buffer_of(WalPage page) const { return buffers.at(page % buffers.size()); }
  WalWord* word_at(WalPosition position) const {
    return reinterpret_cast<WalWord*>(buffer_of(page_of(position)) + page_header_bytes +
                                      position % usable_bytes);
  }
  cpu::Atomic<WalPage>& page_in_buffer_of(WalPage page) const {
    return buffer_pages[page % buffer_pages.size()];
  }

  uint32_t insert_lock_count() const { return static_cast<uint32_t>(insert_locks_.size()); }
  ProgressLock insert_lock(uint32_t index) const {
    return {insert_lock_.of(insert_locks_, index),
            insert_locks_.get<Progress>(index, progress_offset_), !has_atomic_positions};
  }
  // Written at each insertion, for a checkpointer that is not here.
  cpu::Plain<WalPosition>& last_record_under(uint32_t index) const {
    return insert_locks_.get<cpu::Plain<WalPosition>>(index, last_record_offset_);
  }

  // Gives the reader the words up to `end`. False if it stopped at a wrong one.
  bool read_buffers(WalReader& reader, WalPosition end) const;

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;

  static constexpr size_t page_header_bytes = 24;
  uint8_t strategy;
  bool copies_in_parallel;
  bool has_atomic_positions;
  size_t usable_bytes;        // Of a page.
  WalPage flush_after_pages;  // wal_writer_flush_after

  Reservations reservations;
  SpinLocks info_lock;
  LwLocks mapping_lock;
  LwLocks write_lock;
  WalRequests* requests;
  WalResults* results;
  cpu::Atomic<ProcNumber>* writer;
  Array<cpu::Atomic<WalPage>> buffer_pages;
  Records buffers;
  WalDevice* device;

  struct Statistics {
    CounterId records;
    CounterId bytes;
    CounterId flushes;
    CounterId buffers_full;
    EventId write;
    EventId sync;
    EventId writer_idle;
  } statistics;

 private:
  void lay_out_insertion(Layout& layout);
  WalPosition reserved_at_rest() const;

  Records insert_locks_;
  LwLockField insert_lock_;
  size_t progress_offset_ = 0;
  size_t last_record_offset_ = 0;
};

}  // namespace shmlab
