#include <ostream>

#include "tests/bench/sim/searches.hpp"
// Last, because it redefines `new`, `delete` and much else.
#include <relacy/relacy.hpp>

namespace {

rl::memory_order release_order = rl::mo_release;
uint32_t ticket_rounds = 0;

template <int clients>
struct TicketLock : rl::test_suite<TicketLock<clients>, clients> {
  rl::atomic<uint32_t> next;
  rl::atomic<uint32_t> serving;
  rl::var<uint32_t> counter;

  void before() {
    next.store(0, rl::mo_relaxed, RL_INFO);
    serving.store(0, rl::mo_relaxed, RL_INFO);
    counter(RL_INFO) = 0;
  }

  void thread(unsigned /*index*/) {
    for (uint32_t round = 0; round < ticket_rounds; ++round) {
      const uint32_t ticket = next.fetch_add(1, rl::mo_relaxed, RL_INFO);
      if (serving.load(rl::mo_acquire, RL_INFO) != ticket) {
        while (serving.load(rl::mo_relaxed, RL_INFO) != ticket) rl::yield(1, RL_INFO);
        rl::atomic_thread_fence(rl::mo_acquire, RL_INFO);
      }
      const uint32_t seen = counter(RL_INFO);
      counter(RL_INFO) = seen + 1;
      serving.store(ticket + 1, release_order, RL_INFO);
    }
  }

  void after() { RL_ASSERT(counter(RL_INFO) == clients * ticket_rounds); }
};

}  // namespace

bool search_with_relacy(TicketCase ticket_case) {
  ticket_rounds = ticket_case.rounds;
  release_order = ticket_case.releases ? rl::mo_release : rl::mo_relaxed;
  std::ostream unread(nullptr);
  rl::test_params parameters;
  parameters.search_type = rl::sched_full;
  parameters.output_stream = &unread;
  parameters.progress_stream = &unread;
  if (ticket_case.clients == 2) return rl::simulate<TicketLock<2>>(parameters);
  if (ticket_case.clients == 3) return rl::simulate<TicketLock<3>>(parameters);
  return rl::simulate<TicketLock<4>>(parameters);
}
