// Reservation by one fetch-add, after the proposals of Zhiguo Zhou and Yura Sokolov. That leaves an
// inserter without the start of the record before its own. So each hands its length to its
// successor, and then waits for its predecessor's. The same fetch-add draws a ticket, which says
// where in a small ring the two meet.
#pragma once

#include "shm/locks/backoff.hpp"
#include "shm/wal/reservations.hpp"

namespace shmlab {

struct LockFreeWalInsert {
  static constexpr bool copies_in_parallel = true;
  // A power of two, so that it divides the range of tickets.
  static uint32_t link_count(uint32_t lock_count) { return std::bit_ceil(2 * lock_count); }

  static void initialise(const Reservations& log, WalPosition start) {
    log.position->ticketed.init(start / sizeof(WalWord));
    for (Ticket ticket = 0; ticket < log.links.size(); ++ticket) {
      // The first record's link leads back to no_wal_position.
      link_of(log, ticket).init(awaiting(ticket) + (ticket == 0 ? start : 0));
    }
  }

  static WalRecord reserve(const Reservations& log, Client& client, uint32_t bytes) {
    client.stats_of(log.lock.id).acquires.add(1);
    const uint64_t drawn = log.position->ticketed.fetch_add(one_ticket + bytes / sizeof(WalWord));
    const Ticket ticket = ticket_in(drawn);
    const Ticket successor = ticket + 1;
    const WalPosition start = position_in(drawn);

    // Relaxed, both stores: a link word carries nothing but its own value.
    await(log, client, successor, [=](uint64_t word) { return word == awaiting(successor); });
    link_of(log, successor).store(awaiting(successor) + bytes, cpu::relaxed);
    const uint64_t link = await(log, client, ticket, [=](uint64_t word) {
      return ticket_in(word) == ticket && word != awaiting(ticket);
    });
    link_of(log, ticket)
        .store(awaiting(static_cast<Ticket>(ticket + log.links.size())), cpu::relaxed);
    return {start, start + bytes, start - link % one_ticket};
  }

  static WalPosition reserved(const Reservations& log, Client& /*client*/) {
    return position_in(log.position->ticketed.load());
  }
  static WalPosition reserved_at_rest(const Reservations& log) {
    return position_in(log.position->ticketed.peek());
  }

 private:
  // In the top bits, where it wraps round without a carry. Below it is a position, or a length.
  using Ticket = uint16_t;
  static constexpr uint64_t one_ticket = uint64_t{1} << 48;

  static Ticket ticket_in(uint64_t word) { return static_cast<Ticket>(word / one_ticket); }
  static WalPosition position_in(uint64_t word) { return word % one_ticket * sizeof(WalWord); }
  static uint64_t awaiting(Ticket ticket) { return ticket * one_ticket; }

  static cpu::Atomic<uint64_t>& link_of(const Reservations& log, Ticket ticket) {
    return log.links[ticket & (log.links.size() - 1)].word;
  }

  template <typename Done>
  static uint64_t await(const Reservations& log, Client& client, Ticket ticket, Done done) {
    const cpu::Atomic<uint64_t>& link = link_of(log, ticket);
    const uint64_t seen = link.load(cpu::relaxed);  // Relaxed: as in reserve().
    return done(seen) ? seen : Backoff(client, log.lock.id_in_mode()).until(link, done);
  }
};

}  // namespace shmlab
