// One process's way into the lock manager, with its private table of what it holds.
#pragma once

#include "shm/lmgr/lock_manager.hpp"

namespace shmlab {

class LockUser {
 public:
  LockUser(const LockManager& manager, Client& client)
      : manager_(manager),
        fast_path_(manager.fast_path),
        client_(client),
        slots_used_(fast_path_.group_count()) {}

  // Takes the lock on its virtual XID, for which nobody here ever waits.
  void begin_transaction();
  // Until the end of the transaction. Asking again touches nothing shared.
  void lock_relation(RelationId relation, LockMode mode);
  // Of a weak lock, however often it was asked for.
  void unlock_relation(RelationId relation, LockMode mode);
  // For a tuple or a transaction.
  void lock(const LockTag& tag, LockMode mode);
  void unlock(const LockTag& tag, LockMode mode);
  void end_transaction();

 private:
  struct Held {
    LockTable::Name name;
    LockMode mode;
    EntryId holder;  // no_entry if it was put in a fast-path slot.
  };

  Held forget(const LockTag& tag, LockMode mode);
  bool try_fast_path(const LockTable::Name& name, LockMode mode);
  void close_fast_path(const LockTable::Name& name) const;
  void acquire_in_table(const LockTable::Name& name, LockMode mode);
  void set_virtual_xid(bool held) const;
  LockId id_of(const LockTag& tag) const;
  static bool is_listed(const Held& held);

  const LockManager& manager_;
  const FastPath& fast_path_;
  Client& client_;
  std::vector<Held> held_;
  std::vector<LockModes> relation_modes_;  // By relation.
  std::vector<uint8_t> slots_used_;        // By group. A transfer leaves it too high.
};

}  // namespace shmlab
