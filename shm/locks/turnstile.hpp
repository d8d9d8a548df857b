// A ticket lock whose waiters spin, and then sleep, each on a bell chosen by its ticket. A release
// thus disturbs one waiter, not all (the waiting array of Dice and Kogan's TWA lock). The bells
// are the strategy's per-process records, used as a hash table. Any process may release it.
#pragma once

#include "shm/locks/doorbell.hpp"

namespace shmlab {

class Turnstile {
 public:
  SHMLAB_FIELDS(next_, serving_)

  struct Bells {
    const Records& table;
    uint32_t salt;      // Spreads different locks over the table.
    size_t offset = 0;  // Of the bell, within a record.

    Doorbell& for_ticket(uint32_t ticket) const {
      return table.get<Doorbell>((ticket + salt * 0x9e3779b1) % table.size(), offset);
    }
  };

  void enter(Client& client, LockId lock_in_mode, Bells bells, Nanoseconds spin_time) {
    const uint32_t ticket = next_.fetch_add(1);
    const auto our_turn = [&] { return serving_.load() == ticket; };
    if (our_turn()) return;
    bells.for_ticket(ticket).watch_until(Wait(client, lock_in_mode), our_turn, spin_time);
  }

  bool try_enter() {
    uint32_t turn = serving_.load();
    return next_.compare_exchange(turn, turn + 1);
  }

  void leave(Bells bells) {
    const uint32_t turn = serving_.fetch_add(1) + 1;
    if (next_.load() != turn) bells.for_ticket(turn).ring();
  }

  bool at_rest() const { return next_.peek() == serving_.peek(); }

 private:
  cpu::Atomic<uint32_t> next_;
  cpu::Atomic<uint32_t> serving_;
};

}  // namespace shmlab
