// A weak lock on a relation goes into a slot of the process's own, unless a strong one may exist.
// The race is between that test and a strong locker's search of all slots. So the test is made
// under the slots' lock, and the strong locker counts itself before it takes each of those locks.
#include "shm/lmgr/user.hpp"

namespace shmlab {

void LockUser::begin_transaction() { set_virtual_xid(true); }

void LockUser::lock_relation(RelationId relation, LockMode mode) {
  if (relation >= relation_modes_.size()) relation_modes_.resize(relation + 1);
  if ((relation_modes_[relation] & only(mode)) != 0) return;
  relation_modes_[relation] |= only(mode);

  const LockTable::Name name(LockTag::of_relation(manager_.database, relation));
  client_.stats_of(id_of(name.tag)).acquires.add(1);
  if (is_weak(mode) && try_fast_path(name, mode)) return;
  if (is_strong(mode)) close_fast_path(name);
  acquire_in_table(name, mode);
}

void LockUser::unlock_relation(RelationId relation, LockMode mode) {
  ensure(is_weak(mode), "only a weak lock on a relation is released early");
  const Held held = forget(LockTag::of_relation(manager_.database, relation), mode);
  relation_modes_[relation] &= ~only(mode);
  if (held.holder == no_entry) {
    const LwLock own_lock = fast_path_.lock_of(client_.number());
    own_lock.acquire(client_, Mode::exclusive);
    const bool was_in_slot = fast_path_.take(client_.number(), relation, only(mode)) != 0;
    own_lock.release(client_);
    if (relation_modes_[relation] == 0) --slots_used_[fast_path_.group_of(relation)];
    if (was_in_slot) return;
  }
  manager_.table.release(client_, held.name, mode, held.holder);
}

void LockUser::lock(const LockTag& tag, LockMode mode) {
  client_.stats_of(id_of(tag)).acquires.add(1);
  acquire_in_table(LockTable::Name(tag), mode);
}

void LockUser::unlock(const LockTag& tag, LockMode mode) {
  const Held held = forget(tag, mode);
  client_.note_released(id_of(tag));
  manager_.table.release(client_, held.name, mode, held.holder);
}

LockUser::Held LockUser::forget(const LockTag& tag, LockMode mode) {
  const auto found = std::find_if(held_.rbegin(), held_.rend(), [&](const Held& each) {
    return each.name.tag == tag && each.mode == mode;
  });
  ensure(found != held_.rend(), "released a lock that it does not hold");
  const Held held = *found;
  held_.erase(std::next(found).base());
  return held;
}

void LockUser::end_transaction() {
  set_virtual_xid(false);
  const ProcNumber self = client_.number();
  const LwLock own_lock = fast_path_.lock_of(self);
  bool is_locked = false;
  for (const Held& held : held_) {
    const LockTag& tag = held.name.tag;
    if (is_listed(held)) client_.note_released(id_of(tag));
    if (tag.kind == LockTag::Kind::relation) {
      relation_modes_[tag.object] = 0;
      if (is_strong(held.mode)) fast_path_.count_strong_lock(client_, held.name.hash, -1);
    }
    if (held.holder != no_entry) {
      manager_.table.mark_for_release(held.holder, held.mode);
      continue;
    }
    if (!std::exchange(is_locked, true)) own_lock.acquire(client_, Mode::exclusive);
    if (fast_path_.take(self, tag.object, only(held.mode)) != 0) continue;
    // A strong locker has moved it to the table.
    own_lock.release(client_);
    is_locked = false;
    manager_.table.release(client_, held.name, held.mode, no_entry);
  }
  if (is_locked) own_lock.release(client_);
  held_.clear();
  std::ranges::fill(slots_used_, 0);
  manager_.table.release_marked(client_);
}

bool LockUser::try_fast_path(const LockTable::Name& name, LockMode mode) {
  uint8_t& used = slots_used_[fast_path_.group_of(name.tag.object)];
  if (used >= fast_path_.group_slots()) return false;
  const LwLock own_lock = fast_path_.lock_of(client_.number());
  own_lock.acquire(client_, Mode::exclusive);
  const FastPath::Granted granted = fast_path_.is_closed(name.hash)
                                        ? FastPath::Granted::no
                                        : fast_path_.grant(client_.number(), name.tag.object, mode);
  own_lock.release(client_);
  if (granted == FastPath::Granted::no) return false;
  if (granted == FastPath::Granted::in_new_slot) ++used;
  held_.push_back({name, mode, no_entry});
  client_.count(manager_.fast_path_locks);
  return true;
}

void LockUser::close_fast_path(const LockTable::Name& name) const {
  fast_path_.count_strong_lock(client_, name.hash, 1);
  for (ProcNumber process = 1; process < fast_path_.proc_count(); ++process) {
    fast_path_.lock_of(process).acquire(client_, Mode::exclusive);
    if (const LockModes modes = fast_path_.take(process, name.tag.object, UINT8_MAX); modes != 0) {
      manager_.table.enter_for(client_, process, name, modes);
      client_.count(manager_.transfers);
    }
    fast_path_.lock_of(process).release(client_);
  }
}

void LockUser::acquire_in_table(const LockTable::Name& name, LockMode mode) {
  const bool shares = (conflicts_of(mode) & only(mode)) == 0;
  const LockId id = id_of(name.tag).in(shares ? Mode::shared : Mode::exclusive);
  held_.push_back({name, mode, manager_.table.acquire(client_, name, mode, id)});
  if (is_listed(held_.back())) client_.note_held(id);
  client_.count(manager_.table_locks);
}

void LockUser::set_virtual_xid(bool held) const {
  const ProcNumber self = client_.number();
  fast_path_.lock_of(self).acquire(client_, Mode::exclusive);
  fast_path_.has_virtual_xid(self).set(held);
  fast_path_.lock_of(self).release(client_);
}

LockId LockUser::id_of(const LockTag& tag) const {
  return LockId(manager_.events[static_cast<size_t>(tag.kind)],
                tag.kind == LockTag::Kind::tuple ? tag.row : tag.object);
}

// Among the process's held locks, which an observer sees. That list has no room for weak ones.
bool LockUser::is_listed(const Held& held) { return !is_weak(held.mode); }

}  // namespace shmlab
