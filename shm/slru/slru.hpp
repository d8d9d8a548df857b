// A small cache of pages that hold something for each XID. It has no hash table and no pins: a page
// is used only under its bank's lock. Each call takes the process's WalUser, since a page may be
// written only after the WAL that it speaks of.
#pragma once

#include "shm/procarray/snapshot.hpp"
#include "shm/slru/file.hpp"
#include "shm/wal/user.hpp"

namespace shmlab {

using SlruSlot = uint32_t;

struct SlruPlan {
  std::string name;  // Its locks are NAMESLRU and NAMEBuffer.
  uint32_t xids_per_page;
  size_t page_bytes;
  std::byte blank;
  uint32_t wal_positions_per_page;
  uint32_t slot_count;
  uint32_t bank_slots;
};

class Slru {
 public:
  enum class WhileWritten : uint8_t { use, wait };

  Slru(Layout& layout, const SlruPlan& plan);

  SlruPage page_of(Xid xid) const { return xid / xids_per_page_; }
  uint32_t index_of(Xid xid) const { return xid % xids_per_page_; }
  uint32_t bank_of(SlruPage page) const { return page % bank_locks_.size(); }
  LwLock lock_of(SlruPage page) const { return bank_locks_[bank_of(page)]; }

  // Returns with the page's lock held, in either mode.
  SlruSlot lock_and_find(WalUser& user, SlruPage page) const;
  // With the page's lock held exclusive, which it may let go meanwhile.
  SlruSlot find(WalUser& user, SlruPage page, WhileWritten while_written = WhileWritten::use) const;

  // Acquire: pairs with add_page(), for those who do not hold XidGen.
  bool is_extended_to(Xid xid) const { return page_of(xid) == latest_->load(cpu::acquire); }
  // Under XidGen. If the XID is on a new page, zeroes that and calls `log` with it still locked.
  template <typename Log>
  void extend_to(WalUser& user, Xid xid, Log log) const {
    if (is_extended_to(xid)) return;
    const SlruPage page = page_of(xid);
    lock_of(page).acquire(user.client, Mode::exclusive);
    add_page(user, page);
    log();
    lock_of(page).release(user.client);
  }

  // These need the lock of the slot's page.
  template <typename T>
  cpu::Plain<T>& entry(SlruSlot slot, uint32_t index) const {
    return pages_.get<cpu::Plain<T>>(slot, index * sizeof(T));
  }
  cpu::Plain<WalPosition>& wal_position(SlruSlot slot, uint32_t group) const {
    return wal_positions_.get<cpu::Plain<WalPosition>>(slot, group * sizeof(WalPosition));
  }
  void mark_dirty(SlruSlot slot) const { dirty_[slot].set(true); }

  // The supervisor's.
  void initialise() const { latest_->init(no_page); }
  void check_at_rest(Violations& violations) const;

 private:
  enum class State : uint32_t { empty, being_read, valid, being_written };
  static constexpr SlruPage no_page = UINT32_MAX;

  struct Found {
    SlruSlot slot;
    bool holds_page;  // Otherwise it is clean, and may be given the page.
  };

  SlruSlot first_slot_of(SlruPage page) const { return bank_of(page) * bank_slots_; }
  std::optional<SlruSlot> search(SlruPage page) const;
  void touch(SlruSlot slot) const;
  Found find_or_free(WalUser& user, SlruPage page, WhileWritten while_written) const;
  SlruSlot choose_victim(SlruPage page) const;
  void add_page(WalUser& user, SlruPage page) const;
  void assign(const Client& client, SlruSlot slot, SlruPage page, State state) const;
  void read_in(WalUser& user, SlruSlot slot, SlruPage page) const;
  void write_out(WalUser& user, SlruSlot slot) const;
  template <typename Io>
  void do_io(Client& client, SlruSlot slot, Io io) const;
  void wait_for_io(Client& client, SlruSlot slot) const;
  void clear_wal_positions(SlruSlot slot) const;
  WalPosition highest_wal_position(SlruSlot slot) const;
  const char* fault_of(SlruSlot slot) const;

  std::string name_;
  uint32_t xids_per_page_;
  uint32_t bank_slots_;
  LwLocks bank_locks_;
  LwLocks io_locks_;
  cpu::Atomic<SlruPage>* latest_;
  // Dense and unpadded, as in PostgreSQL. Counters and stamps change even under a shared lock.
  Array<cpu::Atomic<uint32_t>> bank_counters_;
  Array<cpu::Atomic<uint32_t>> stamps_;
  Array<cpu::Plain<State>> states_;
  Array<cpu::Plain<uint64_t>> page_numbers_;
  Array<cpu::Plain<bool>> dirty_;
  Records wal_positions_;
  Records pages_;
  SlruFile file_;
  EventId read_event_;
  EventId write_event_;
  CounterId reads_;
  CounterId writes_;
};

}  // namespace shmlab
