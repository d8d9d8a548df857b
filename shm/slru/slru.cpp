#include "shm/slru/slru.hpp"

#include "shm/stats/io_time.hpp"

namespace shmlab {
namespace {

// From and to the kernel's cache: opening and closing the file, and the copy. Estimates.
constexpr Nanoseconds read_time = 5 * microsecond;
constexpr Nanoseconds write_time = 10 * microsecond;

}  // namespace

Slru::Slru(Layout& layout, const SlruPlan& plan)
    : name_(plan.name),
      xids_per_page_(plan.xids_per_page),
      bank_slots_(plan.bank_slots),
      bank_locks_(layout, name_ + "SLRU", plan.slot_count / bank_slots_),
      io_locks_(layout, name_ + "Buffer", plan.slot_count),
      latest_(layout.one<cpu::Atomic<SlruPage>>(name_ + "LatestPage")),
      bank_counters_(layout.array<cpu::Atomic<uint32_t>>(name_ + "LruCount", bank_locks_.size())),
      stamps_(layout.array<cpu::Atomic<uint32_t>>(name_ + "LruStamp", plan.slot_count)),
      states_(layout.array<cpu::Plain<State>>(name_ + "PageState", plan.slot_count)),
      page_numbers_(layout.array<cpu::Plain<uint64_t>>(name_ + "PageNumber", plan.slot_count)),
      dirty_(layout.array<cpu::Plain<bool>>(name_ + "PageDirty", plan.slot_count)),
      wal_positions_(layout.records(name_ + "WalPositions",
                                    {.bytes = plan.wal_positions_per_page * sizeof(WalPosition)},
                                    plan.slot_count, Paging::sparse)),
      pages_(layout.records(name_ + "Page", {.bytes = plan.page_bytes}, plan.slot_count,
                            Paging::sparse)),
      file_(layout, name_, plan.page_bytes, plan.blank),
      read_event_(layout.catalog().wait_event("SlruRead")),
      write_event_(layout.catalog().wait_event("SlruWrite")),
      reads_(layout.catalog().counter({"slru_reads", Better::less})),
      writes_(layout.catalog().counter({"slru_writes", Better::less})) {}

SlruSlot Slru::lock_and_find(WalUser& user, SlruPage page) const {
  const LwLock lock = lock_of(page);
  lock.acquire(user.client, Mode::shared);
  if (const auto slot = search(page); slot && states_[*slot].get() != State::being_read) {
    touch(*slot);
    return *slot;
  }
  lock.release(user.client);
  lock.acquire(user.client, Mode::exclusive);
  return find(user, page);
}

SlruSlot Slru::find(WalUser& user, SlruPage page, WhileWritten while_written) const {
  const Found found = find_or_free(user, page, while_written);
  if (!found.holds_page) read_in(user, found.slot, page);
  touch(found.slot);
  return found.slot;
}

void Slru::add_page(WalUser& user, SlruPage page) const {
  const SlruSlot slot = find_or_free(user, page, WhileWritten::wait).slot;
  assign(user.client, slot, page, State::valid);
  mark_dirty(slot);
  touch(slot);
  cpu::touch(pages_.at(slot), pages_.stride(), cpu::Access::write);
  std::memset(pages_.at(slot), 0, pages_.stride());
  clear_wal_positions(slot);
  latest_->store(page, cpu::release);  // Its XIDs may be given out from here on.
}

// The engine is told of the walk as a whole, which is much quicker to simulate than each step.
std::optional<SlruSlot> Slru::search(SlruPage page) const {
  const SlruSlot first = first_slot_of(page);
  uint32_t seen = 0;
  bool found = false;
  for (; seen < bank_slots_ && !found; ++seen) {
    found =
        page_numbers_[first + seen].peek() == page && states_[first + seen].peek() != State::empty;
  }
  cpu::account(seen / 2);  // An estimate of its instructions.
  cpu::touch(&page_numbers_[first], seen * sizeof(uint64_t), cpu::Access::read);
  cpu::touch(&states_[first], seen * sizeof(State), cpu::Access::read);
  return found ? std::optional(first + seen - 1) : std::nullopt;
}

// Relaxed, all: a lost change only worsens a choice of victim.
void Slru::touch(SlruSlot slot) const {
  cpu::Atomic<uint32_t>& counter = bank_counters_[slot / bank_slots_];
  const uint32_t count = counter.load(cpu::relaxed);
  if (stamps_[slot].load(cpu::relaxed) == count) return;
  counter.store(count + 1, cpu::relaxed);
  stamps_[slot].store(count + 1, cpu::relaxed);
}

// Whenever it has let go of the lock, another process may have brought the page in.
Slru::Found Slru::find_or_free(WalUser& user, SlruPage page, WhileWritten while_written) const {
  while (true) {
    if (const std::optional<SlruSlot> slot = search(page)) {
      const State state = states_[*slot].get();
      const bool usable = state == State::valid ||
                          (state == State::being_written && while_written == WhileWritten::use);
      if (usable) return {*slot, true};
      wait_for_io(user.client, *slot);
      continue;
    }
    const SlruSlot victim = choose_victim(page);
    const State state = states_[victim].get();
    if (state == State::being_read || state == State::being_written) {
      wait_for_io(user.client, victim);
    } else if (dirty_[victim].get()) {
      write_out(user, victim);
    } else {
      return {victim, false};
    }
  }
}

// An empty slot; or else the oldest that is valid; or else the oldest. Never the latest page.
// Relaxed, all: the lock is held exclusive, and only a latest page of this bank matters.
SlruSlot Slru::choose_victim(SlruPage page) const {
  cpu::Atomic<uint32_t>& counter = bank_counters_[bank_of(page)];
  const uint32_t count = counter.load(cpu::relaxed);
  counter.store(count + 1, cpu::relaxed);
  const SlruPage latest = latest_->load(cpu::relaxed);
  std::optional<std::tuple<bool, int32_t, uint32_t>> best;
  const SlruSlot first = first_slot_of(page);
  SlruSlot victim = first;
  for (SlruSlot slot = first; slot < first + bank_slots_; ++slot) {
    const State state = states_[slot].peek();  // The search has just read these.
    const auto held = static_cast<SlruPage>(page_numbers_[slot].peek());
    if (state == State::empty) return slot;
    const auto age = static_cast<int32_t>(count - stamps_[slot].load(cpu::relaxed));
    if (age < 0) stamps_[slot].store(count, cpu::relaxed);  // A change of the counter was lost.
    const std::tuple merit(state == State::valid, std::max(age, 0),
                           (latest - held) * xids_per_page_);
    if (held == latest || merit <= best) continue;
    best = merit;
    victim = slot;
  }
  return victim;
}

void Slru::assign(const Client& client, SlruSlot slot, SlruPage page, State state) const {
  page_numbers_[slot].set(page);
  states_[slot].set(state);
  if (!client.checking()) return;
  for (SlruSlot other = first_slot_of(page); other < first_slot_of(page) + bank_slots_; ++other) {
    if (other != slot && states_[other].peek() != State::empty &&
        page_numbers_[other].peek() == page) {
      fail("slru", "page {} is in two slots", page);
    }
  }
}

// Whoever finds the slot in I/O waits on its I/O lock, so that is taken before the bank's is let
// go.
template <typename Io>
void Slru::do_io(Client& client, SlruSlot slot, Io io) const {
  const LwLock lock = bank_locks_[slot / bank_slots_];
  io_locks_[slot].acquire(client, Mode::exclusive);
  lock.release(client);
  io();
  lock.acquire(client, Mode::exclusive);
  states_[slot].set(State::valid);
  io_locks_[slot].release(client);
}

void Slru::wait_for_io(Client& client, SlruSlot slot) const {
  const LwLock lock = bank_locks_[slot / bank_slots_];
  lock.release(client);
  io_locks_[slot].acquire(client, Mode::shared);
  io_locks_[slot].release(client);
  lock.acquire(client, Mode::exclusive);
}

void Slru::read_in(WalUser& user, SlruSlot slot, SlruPage page) const {
  Client& client = user.client;
  assign(client, slot, page, State::being_read);
  do_io(client, slot, [&] {
    spend_io_time(client, read_event_, read_time);
    // The time covers the kernel's copy, so only the checker is shown it.
    if (client.checking()) cpu::touch(pages_.at(slot), pages_.stride(), cpu::Access::write);
    file_.read(page, pages_.at(slot));
    clear_wal_positions(slot);
  });
  client.count(reads_);
}

void Slru::write_out(WalUser& user, SlruSlot slot) const {
  Client& client = user.client;
  const auto page = static_cast<SlruPage>(page_numbers_[slot].get());
  states_[slot].set(State::being_written);
  dirty_[slot].set(false);  // First, so that a change during the write leaves it dirty.
  do_io(client, slot, [&] {
    cpu::touch(wal_positions_.at(slot), wal_positions_.stride(), cpu::Access::read);
    user.flush(highest_wal_position(slot));
    spend_io_time(client, write_event_, write_time);
    if (client.checking()) cpu::touch(pages_.at(slot), pages_.stride(), cpu::Access::racy_read);
    file_.write(page, pages_.at(slot), latest_->peek());
    if (highest_wal_position(slot) > user.wal.device->durable.get()) {
      fail("slru", "page {} reached its file before its WAL was flushed", page);
    }
  });
  client.count(writes_);
}

void Slru::clear_wal_positions(SlruSlot slot) const {
  if (wal_positions_.stride() == 0) return;
  cpu::touch(wal_positions_.at(slot), wal_positions_.stride(), cpu::Access::write);
  std::memset(wal_positions_.at(slot), 0, wal_positions_.stride());
}

WalPosition Slru::highest_wal_position(SlruSlot slot) const {
  WalPosition highest = no_wal_position;
  for (uint32_t group = 0; group < wal_positions_.stride() / sizeof(WalPosition); ++group) {
    highest = std::max(highest, wal_position(slot, group).peek());
  }
  return highest;
}

const char* Slru::fault_of(SlruSlot slot) const {
  const State state = states_[slot].peek();
  const auto page = static_cast<SlruPage>(page_numbers_[slot].peek());
  if (state == State::empty) return nullptr;
  if (state != State::valid) return "is still in the middle of I/O";
  if (bank_of(page) != slot / bank_slots_) return "holds a page of another bank";
  for (SlruSlot other = first_slot_of(page); other < slot; ++other) {
    if (states_[other].peek() != State::empty && page_numbers_[other].peek() == page) {
      return "holds the same page as another";
    }
  }
  const bool is_stale = !dirty_[slot].peek() && file_.differs_at_rest(page, pages_.at(slot));
  return is_stale ? "is clean, but differs from its file" : nullptr;
}

void Slru::check_at_rest(Violations& violations) const {
  for (SlruSlot slot = 0; slot < states_.size(); ++slot) {
    if (const char* fault = fault_of(slot)) {
      violations.push_back({"slru", fmt::format("slot {} of {}SLRU {}", slot, name_, fault)});
      return;
    }
  }
}

}  // namespace shmlab
