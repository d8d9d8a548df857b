// The lock of shm/locks/spinlock/ticket.hpp under two checkers, with C++'s orderings and the search
// for races. Each client takes the lock and raises a plain counter in each round; the total is
// checked at the end.
#pragma once

#include <cstdint>

struct TicketCase {
  uint32_t clients;  // 2 to 4.
  uint32_t rounds;
  bool releases;  // A relaxed release is a fault that both must find.
};

// Both return whether a full search found no fault.
bool search_with_shmlab(TicketCase ticket_case);
bool search_with_relacy(TicketCase ticket_case);
