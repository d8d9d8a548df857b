// Locks on the rows of one table, held until commit. In PostgreSQL a waiter queues on the tuple's
// lock and then on the holder's transaction, which makes the queue first come, first served. Here
// the holder hands the row straight to the next in line.
#pragma once

#include "shm/locks/lwlock/sleeping.hpp"
#include "shm/locks/lwlock/wait_list.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {

class RowLocks {
 public:
  // Rows beyond `count` share locks with earlier ones.
  RowLocks(Layout& layout, std::string_view name, uint32_t count)
      : event_(layout.catalog().lock("transactionid")) {
    Shape record = Shape::of<Row>();
    guard_ = SpinLockField(layout, record, "guard", "RowLockQueue");
    rows_ = layout.records(name, record.pad_to(cpu::line_bytes), count);
  }

  void acquire(Client& client, uint64_t row_number) const {
    const uint32_t index = index_of(row_number);
    const LockId id(event_, index, Mode::exclusive);
    Row& row = rows_.get<Row>(index);
    client.stats_of(id).acquires.add(1);
    guard_.of(rows_, index).acquire(client);
    const bool held = row.held.get();
    if (held) {
      prepare_to_wait(client, Mode::exclusive);
      row.waiters.push_back(client, client.number());
    } else {
      row.held.set(true);
    }
    guard_.of(rows_, index).release(client);
    if (held) sleep_until_woken(client, Wait(client, id));
    client.note_held(id);
    row.balance.set(row.balance.get() + 1);
  }

  void release(Client& client, uint64_t row_number) const {
    const uint32_t index = index_of(row_number);
    Row& row = rows_.get<Row>(index);
    WakeChain heir;
    client.note_released(LockId(event_, index));
    guard_.of(rows_, index).acquire(client);
    if (const ProcNumber first = row.waiters.head.get(); first != no_proc) {
      row.waiters.remove(client, first);
      heir.append(client, first);
    } else {
      row.held.set(false);
    }
    guard_.of(rows_, index).release(client);
    wake_chain(client, heir.first);
  }

  // Each acquisition adds 1, so a lost update shows here.
  uint64_t total_at_rest() const {
    uint64_t total = 0;
    for (size_t index = 0; index < rows_.size(); ++index) {
      total += rows_.get<Row>(index).balance.peek();
    }
    return total;
  }

 private:
  struct Row {
    cpu::Plain<uint64_t> balance;  // Guarded by the row lock; the rest by the spinlock.
    WaitList waiters;
    cpu::Plain<bool> held;
    SHMLAB_FIELDS(balance, waiters, held)
  };

  uint32_t index_of(uint64_t row_number) const {
    return static_cast<uint32_t>(row_number % rows_.size());
  }

  EventId event_;
  SpinLockField guard_;
  Records rows_;
};

}  // namespace shmlab
