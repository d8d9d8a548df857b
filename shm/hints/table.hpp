// One run's table: its pages in the pool, its transactions, and what has been stored of it.
#pragma once

#include "shm/hints/pinned_page.hpp"
#include "shm/hints/transactions.hpp"

namespace shmlab {

class HintTable {
 public:
  struct Size {
    uint32_t pages;
    uint32_t rows;       // On each page.
    uint32_t processes;  // That will enter and leave.
    bool is_written;
  };
  // `owner` tells this table from those of other runs.
  HintTable(Layout& layout, const BufferPages& buffer_pages, const Size& table_size,
            ProcNumber owner);

  const BufferPages& pages;
  const Size size;
  const Transactions transactions;

  // The supervisor's. Throws UserError if the pool has no room.
  void initialise() const;

  // Each process enters before it starts. One of them loads the table, and the others wait for it.
  void enter(BufferUser& user, bool loads) const;
  // The last to leave checks the table and drops it.
  void leave(BufferUser& user, uint64_t updates_committed) const;

  PageTag tag(uint32_t block) const { return page_tag(relation_, block); }
  BufferId buffer(uint32_t block) const { return buffers_[block]; }
  // The device's, under the page's IO_IN_PROGRESS.
  HeapPage& stored(uint32_t block) const { return stored_[block]; }
  // Raising it makes the page's hints count as unset: rule 7 of README.md.
  cpu::Observed<uint8_t>& round(uint32_t block) const { return rounds_[block].number; }

 private:
  struct alignas(cpu::line_bytes) Round {
    cpu::Observed<uint8_t> number;
  };
  struct Shared {
    cpu::Atomic<uint32_t> loaded;
    cpu::Atomic<uint32_t> departed;
    cpu::Atomic<uint64_t> updates_committed;
    SHMLAB_FIELDS(loaded, departed, updates_committed)
  };

  std::string no_room(uint32_t taken) const;
  void load(BufferUser& user) const;
  void check(Client& client) const;
  void drop(BufferUser& user) const;

  Relation relation_;
  Shared* shared_;
  Array<BufferId> buffers_;  // Read-only once loaded.
  Array<Round> rounds_;
  Array<HeapPage> stored_;
};

}  // namespace shmlab
