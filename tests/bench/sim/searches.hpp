// The lock of shm/locks/spinlock/ticket.hpp under two checkers, with C++'s orderings and the search
// for races. Each client takes the lock and raises a plain counter, twice; the total is checked at
// the end.
#pragma once

#include <cstdint>

constexpr uint32_t ticket_rounds = 2;

// Both return whether every schedule passed. A relaxed release is a fault that they must find.
bool search_with_shmlab(uint32_t clients, uint64_t schedules, bool releases);
bool search_with_relacy(uint32_t clients, uint64_t schedules, bool releases);
