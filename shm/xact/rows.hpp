// The rows of one table, as far as transactions meet at them. A row is a chain of versions, of
// which only the newest is kept: its number, its writer, and whether that is hinted as committed.
// So the writer is also the `xmax` of the version before.
#pragma once

#include "shm/xact/transaction.hpp"

namespace shmlab {

// The pinned page that a row lies on.
class RowPage {
 public:
  virtual void lock(Mode mode) = 0;
  virtual void unlock() = 0;
  // Under the exclusive lock, before the change is logged.
  virtual void mark_dirty() = 0;
  // PostgreSQL asks the pool for it again.
  virtual void revisit() = 0;
  // The private work of evaluating a statement's conditions on a newer version.
  virtual void recheck_row() = 0;

  void glance(Mode mode) {
    lock(mode);
    unlock();
  }
  // An UPDATE reads the version that it is about to replace once more, to form the new one.
  void fetch_row() {
    revisit();
    glance(Mode::shared);
  }

 protected:
  ~RowPage() = default;
};

// The XIDs up to `last` that were used before the run, and that some snapshot may still span.
struct PastXids {
  Xid last = no_xid;
  uint32_t count = 0;
};

class Rows {
 public:
  using Version = uint32_t;
  static constexpr uint32_t lock_record_bytes = 54;

  // Tells its tuple locks from those of other runs and tables.
  struct Id {
    ProcNumber first_client;
    uint8_t table;
  };

  // Rows beyond `header_count` share headers with earlier ones. A table that nobody writes needs
  // none.
  Rows(Layout& layout, std::string_view name, Id id, uint64_t row_count, uint32_t header_count);

  bool has_writers() const { return headers_.size() > 0; }
  // A transaction that updates several rows must do so in the order of this.
  uint32_t rank_of(uint64_t row) const { return static_cast<uint32_t>(row % headers_.size()); }

  // With the page locked: the version that the transaction's snapshot sees.
  Version visible_version(Transaction& transaction, uint64_t row, PastXids past = {}) const;
  // Likewise, for a scan that meets the version before the newest, which has a hint of its own.
  void test_replaced_version(Transaction& transaction, uint64_t row) const;
  // An UPDATE under READ COMMITTED that has found this version. Call with the page unlocked.
  void update(Transaction& transaction, RowPage& page, uint64_t row, Version version,
              uint32_t record_bytes) const;

  // Adds a violation unless the rows have this many new versions in all.
  void check_at_rest(uint64_t updates, Violations& violations) const;

 private:
  struct Header {
    static constexpr Version versions = 1U << 30;  // They wrap round.

    Xid writer;  // no_xid if nobody has written it in this run.
    Version version : 30;
    uint32_t hinted : 1;
    uint32_t only_locked : 1;  // The writer is yet to replace the version that it has locked.

    bool is_settled() const { return writer == no_xid || hinted != 0; }
    bool is(Version other) const { return version == other % versions; }
  };

  enum class Purpose : uint8_t { update, lock };

  Header read(uint64_t row) const;
  bool replace(uint64_t row, Header seen, Header wanted) const;
  Xid past_writer(uint64_t row, PastXids past) const;
  Version settle(Transaction& transaction, uint64_t row, Header seen) const;
  bool claim(Transaction& transaction, RowPage& page, uint64_t row, Version version,
             Purpose purpose, uint32_t record_bytes) const;
  Version follow_chain(Transaction& transaction, RowPage& page, uint64_t row,
                       Version version) const;

  std::string name_;
  uint32_t id_;
  uint64_t row_count_;
  // Atomic, since hints are set under a shared lock, and rows of other pages may share a header.
  Array<cpu::Atomic<uint64_t>> headers_;
  CounterId rechecks_;
};

}  // namespace shmlab
