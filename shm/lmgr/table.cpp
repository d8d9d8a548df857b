#include "shm/lmgr/table.hpp"

#include "shm/buffers/settings.hpp"
#include "shm/lmgr/settings.hpp"
#include "shm/locks/latch.hpp"

namespace shmlab {
namespace {

EntryPlan plan_for(const Layout& layout, std::string_view name, std::string_view lists_name,
                   ProcNumber proc_count) {
  const uint64_t capacity = uint64_t{layout.strategies()[setting::lock_table_size]} * proc_count;
  // No machine has the memory to fill more.
  return {name, lists_name, static_cast<uint32_t>(std::min<uint64_t>(capacity, 1U << 30)),
          layout.strategies()[setting::hash_freelists], Paging::sparse};
}

}  // namespace

LockTable::LockTable(Layout& layout, ProcNumber proc_count)
    : retakes_(layout.strategies()[setting::lock_retake]),
      partitions_(layout, "LockManager", layout.strategies()[setting::lock_partitions]),
      objects_(layout, plan_for(layout, "Lock", "LockFreelist", proc_count), partitions_.size()),
      holders_(layout, plan_for(layout, "ProcLock", "ProcLockFreelist", proc_count),
               partitions_.size()),
      waiters_(layout.array<Waiter>("LockWaiter", proc_count)),
      process_lists_(layout.records(
          "ProcLockLists",
          {.bytes = partitions_.size() * process_list_bytes, .align = cpu::line_bytes},
          proc_count)) {}

EntryId LockTable::acquire(Client& client, const Name& name, LockMode mode, LockId event) const {
  const LwLock partition = partitions_[partition_of(name.hash)];
  partition.acquire(client, Mode::exclusive);
  const EntryId holder = request(client, client.number(), name, mode);
  LockObject& object = object_of(holder);
  const bool conflicts = (conflicts_of(mode) & object.awaited_modes.get()) != 0 ||
                         is_blocked(object, holders_[holder], mode);
  const bool waits = conflicts && join_queue(client, object, holder, mode);
  if (!waits) grant(object, holders_[holder], mode);
  audit(client, object);
  partition.release(client);
  if (!waits) return holder;
  do {
    wait_latch(client, event);
    reset_latch(client);
  } while (waiters_[client.number()].waiting.load(cpu::acquire));  // Pairs with wake_waiters().
  if (retakes_) {
    // There it only holds off interrupts. It queues behind the waker, and all whom that woke.
    partition.acquire(client, Mode::exclusive);
    partition.release(client);
  }
  return holder;
}

void LockTable::enter_for(Client& client, ProcNumber owner, const Name& name,
                          LockModes modes) const {
  const LwLock partition = partitions_[partition_of(name.hash)];
  partition.acquire(client, Mode::exclusive);
  for_each_mode(modes, [&](LockMode mode) {
    const EntryId holder = request(client, owner, name, mode);
    grant(object_of(holder), holders_[holder], mode);
  });
  partition.release(client);
}

void LockTable::release(Client& client, const Name& name, LockMode mode, EntryId holder) const {
  const LwLock partition = partitions_[partition_of(name.hash)];
  partition.acquire(client, Mode::exclusive);
  if (holder == no_entry) {
    const Holder::Key key = {objects_.find(name.hash, name.tag), client.number()};
    holder = holders_.find(holder_hash(name.hash, client.number()), key);
    ensure(holder != no_entry, "a lock is neither in its slot nor in the lock table");
  }
  give_up(client, name.hash, holder, only(mode));
  partition.release(client);
}

void LockTable::mark_for_release(EntryId holder, LockMode mode) const {
  cpu::Plain<LockModes>& marks = holders_[holder].to_release;
  marks.set(marks.get() | only(mode));
}

void LockTable::release_marked(Client& client) const {
  for (uint32_t index = 0; index < partitions_.size(); ++index) {
    // Without the lock: others add to our lists only from our fast-path slots, which are empty now.
    const ProcList<ProcessLinks>& own = holders_of(client.number(), index);
    if (own.empty()) continue;
    partitions_[index].acquire(client, Mode::exclusive);
    for (EntryId next = own.head.get(); next != no_entry;) {
      const EntryId holder = next;
      next = holders_[holder].of_process.next.get();
      const LockModes marks = holders_[holder].to_release.get();
      holders_[holder].to_release.set(0);
      give_up(client, object_of(holder).key.get().hash(), holder, marks);
    }
    partitions_[index].release(client);
  }
}

EntryId LockTable::request(Client& client, ProcNumber process, const Name& name,
                           LockMode mode) const {
  const EntryId object = objects_.find_or_add(client, name.hash, name.tag, [&](EntryId added) {
    // An entry goes only when all of this is zero again, but PostgreSQL writes it anyway.
    auto* const rest = reinterpret_cast<std::byte*>(&objects_[added].granted_modes);
    cpu::touch(rest, sizeof(LockObject) - offsetof(LockObject, granted_modes), cpu::Access::write);
  });
  const auto link_holder = [&](EntryId added) {
    holders_[added].held.set(0);
    holders_[added].to_release.set(0);
    objects_[object].holders.push_back({&holders_[no_entry]}, added);
    holders_of(process, partition_of(name.hash)).push_back({&holders_[no_entry]}, added);
  };
  const EntryId holder =
      holders_.find_or_add(client, holder_hash(name.hash, process), {object, process}, link_holder);
  objects_[object].requested.raise(mode);
  ensure((holders_[holder].held.get() & only(mode)) == 0, "asked for a lock that it already has");
  return holder;
}

// By another process's grant.
bool LockTable::is_blocked(const LockObject& object, const Holder& holder, LockMode mode) {
  bool blocked = false;
  for_each_mode(conflicts_of(mode) & object.granted_modes.get(), [&](LockMode other) {
    blocked |= object.granted.count(other) > ((holder.held.get() & only(other)) != 0 ? 1 : 0);
  });
  return blocked;
}

void LockTable::grant(LockObject& object, Holder& holder, LockMode mode) {
  if (object.granted.raise(mode) == object.requested.count(mode)) {
    object.awaited_modes.set(object.awaited_modes.get() & ~only(mode));
  }
  object.granted_modes.set(object.granted_modes.get() | only(mode));
  holder.held.set(holder.held.get() | only(mode));
}

// A process goes ahead of the first waiter that it already blocks, or they would wait for each
// other. Returns false if there it need not wait at all.
bool LockTable::join_queue(const Client& client, LockObject& object, EntryId holder,
                           LockMode mode) const {
  const LockModes held = holders_[holder].held.get();
  ProcNumber before = held == 0 ? no_proc : object.queue.head.get();
  for (LockModes ahead = 0; before != no_proc; before = waiters_[before].queue.next.get()) {
    const LockMode wanted = waiters_[before].mode.get();
    if ((conflicts_of(wanted) & held) == 0) {
      ahead |= only(wanted);
      continue;
    }
    ensure((conflicts_of(mode) & waiters_[before].held.get()) == 0, "two lock upgrades deadlock");
    if ((conflicts_of(mode) & ahead) == 0 && !is_blocked(object, holders_[holder], mode))
      return false;
    break;
  }
  object.queue.insert_before({waiters_.begin()}, client.number(), before);
  object.awaited_modes.set(object.awaited_modes.get() | only(mode));
  Waiter& self = waiters_[client.number()];
  self.holder.set(holder);
  self.mode.set(mode);
  self.held.set(held);
  self.waiting.store(true, cpu::relaxed);  // Relaxed: the partition's lock publishes it.
  return true;
}

void LockTable::give_up(Client& client, uint32_t hash, EntryId holder, LockModes modes) const {
  const Holder::Key key = holders_[holder].key.get();
  LockObject& object = objects_[key.object];
  const LockModes held = holders_[holder].held.get();
  ensure((held & modes) == modes, "released a lock in a mode that it does not hold");
  bool unblocks = false;
  for_each_mode(modes, [&](LockMode mode) {
    object.requested.lower(mode);
    if (object.granted.lower(mode) == 0)
      object.granted_modes.set(object.granted_modes.get() & ~only(mode));
    unblocks |= (conflicts_of(mode) & object.awaited_modes.get()) != 0;
  });
  holders_[holder].held.set(held & ~modes);
  if (held == modes) {
    object.holders.remove({&holders_[no_entry]}, holder);
    holders_of(key.process, partition_of(hash)).remove({&holders_[no_entry]}, holder);
    holders_.remove(client, holder_hash(hash, key.process), key);
  }
  if (object.requested.total.get() == 0) return objects_.remove(client, hash, object.key.get());
  if (unblocks) wake_waiters(client, object);
  audit(client, object);
}

// The signals go out with the partition still locked, as in PostgreSQL.
void LockTable::wake_waiters(Client& client, LockObject& object) const {
  LockModes ahead = 0;
  for (ProcNumber next = object.queue.head.get(); next != no_proc;) {
    const ProcNumber number = next;
    Waiter& waiter = waiters_[number];
    next = waiter.queue.next.get();
    const LockMode mode = waiter.mode.get();
    Holder& holder = holders_[waiter.holder.get()];
    if ((conflicts_of(mode) & ahead) != 0 || is_blocked(object, holder, mode)) {
      ahead |= only(mode);
      continue;
    }
    grant(object, holder, mode);
    object.queue.remove({waiters_.begin()}, number);
    waiter.waiting.store(false,
                         cpu::release);  // Publishes the grant: its waiter may retake no lock.
    set_latch(client, number);
  }
}

// Under the checker, recounts an object from its holders and its queue.
void LockTable::audit(const Client& client, const LockObject& object) const {
  if (!client.checking()) return;
  std::array<uint32_t, lock_mode_count> holding = {};
  std::array<uint32_t, lock_mode_count> waiting = {};
  for (EntryId at = object.holders.head.peek(); at != no_entry;
       at = holders_[at].of_object.next.peek()) {
    for_each_mode(holders_[at].held.peek(), [&](LockMode mode) { ++holding[index_of(mode)]; });
  }
  LockModes awaited = 0;
  for (ProcNumber at = object.queue.head.peek(); at != no_proc;
       at = waiters_[at].queue.next.peek()) {
    const LockMode mode = waiters_[at].mode.peek();
    ensure((conflicts_of(mode) & (awaited | object.granted_modes.peek())) != 0,
           "a process waits for a lock that it could have");
    awaited |= only(mode);
    ++waiting[index_of(mode)];
  }
  ensure(awaited == object.awaited_modes.peek(), "a lock's awaited modes disagree with its queue");
  for (size_t mode = 0; mode < lock_mode_count; ++mode) {
    ensure(object.granted.of_mode[mode].peek() == holding[mode] &&
               object.requested.of_mode[mode].peek() == holding[mode] + waiting[mode] &&
               (object.granted_modes.peek() >> mode & 1) == (holding[mode] > 0 ? 1 : 0),
           "a lock's counts disagree with its holders and waiters");
  }
}

void LockTable::initialise() const {
  objects_.initialise();
  holders_.initialise();
}

}  // namespace shmlab
