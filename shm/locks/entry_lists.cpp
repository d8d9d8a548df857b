#include "shm/locks/entry_lists.hpp"

#include "shm/locks/inlined_spinlock.hpp"

namespace shmlab {

EntryLists::EntryLists(Layout& layout, const EntryPlan& plan, Shape entry, size_t next_offset)
    : next_offset_(next_offset) {
  // PostgreSQL's table can grow into 100 kB of spare shared memory before a list has to borrow.
  constexpr uint32_t spare_max = 2048;
  share_ =
      (plan.capacity + std::min(plan.capacity, spare_max) + plan.list_count - 1) / plan.list_count;
  entries_ = layout.records(plan.entries_name, std::move(entry), share_start(plan.list_count),
                            plan.paging);
  Shape record = Shape::of<List>();  // Not padded, as in PostgreSQL.
  lock_ = SpinLockField(layout, record, "lock", plan.lists_name);
  lists_ = layout.records(plan.lists_name, record, plan.list_count);
}

// An empty list borrows from those that follow. There is always an entry on one of them.
EntryId EntryLists::take(Client& client, uint32_t hash) const {
  for (uint32_t index = hash % count();; index = (index + 1) % count()) {
    List& list = lists_.get<List>(index);
    const SpinLock lock = lock_.of(lists_, index);
    inlined::acquire(lock, client);
    EntryId entry = list.first.get();
    if (entry != no_entry) {
      list.first.set(next_of(entry).get());
    } else if (const EntryId fresh = list.fresh.get(); fresh < share_start(index + 1)) {
      entry = fresh;
      list.fresh.set(fresh + 1);
    }
    if (entry != no_entry) list.taken_count.set(list.taken_count.get() + 1);
    inlined::release(lock, client);
    if (entry != no_entry) return entry;
  }
}

void EntryLists::give_back(Client& client, uint32_t hash, EntryId entry) const {
  const uint32_t index = hash % count();
  List& list = lists_.get<List>(index);
  const SpinLock lock = lock_.of(lists_, index);
  inlined::acquire(lock, client);
  next_of(entry).set(list.first.get());
  list.first.set(entry);
  list.taken_count.set(list.taken_count.get() - 1);
  inlined::release(lock, client);
}

void EntryLists::initialise() const {
  for (uint32_t index = 0; index < count(); ++index) {
    lists_.get<List>(index).fresh.init(share_start(index));
  }
}

EntryId EntryLists::take_fresh(uint32_t hash) const {
  uint32_t index = hash % count();
  while (lists_.get<List>(index).fresh.peek() == share_start(index + 1)) {
    index = (index + 1) % count();
  }
  List& list = lists_.get<List>(index);
  const EntryId entry = list.fresh.peek();
  list.fresh.init(entry + 1);
  list.taken_count.init(list.taken_count.peek() + 1);
  return entry;
}

int64_t EntryLists::taken_count() const {
  int64_t total = 0;
  for (uint32_t index = 0; index < count(); ++index) {
    total += lists_.get<List>(index).taken_count.peek();
  }
  return total;
}

}  // namespace shmlab
