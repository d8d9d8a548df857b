// ticket-schedules shmlab|relacy CLIENTS ROUNDS: prints the CPU seconds of a full search. It is a
// program of its own because Relacy replaces the heap, and the other benchmarks use the native cpu
// interface.
#include <fmt/format.h>

#include <ctime>

#include "tests/bench/sim/searches.hpp"
#include "tests/sim/small_program.hpp"

bool search_with_shmlab(TicketCase ticket_case) {
  const uint32_t clients = ticket_case.clients;
  const uint32_t rounds = ticket_case.rounds;
  using namespace shmlab;
  const cpu::Order release_order = ticket_case.releases ? cpu::release : cpu::relaxed;
  const auto client = [=](checker::Shared& shared) {
    cpu::Atomic<uint32_t>& next = shared.x;
    cpu::Atomic<uint32_t>& serving = shared.y;
    for (uint32_t round = 0; round < rounds; ++round) {
      const uint32_t ticket = next.fetch_add(1, cpu::relaxed);
      if (serving.load(cpu::acquire) != ticket) {
        const auto is_ours = [ticket](uint32_t turn) { return turn == ticket; };
        while (!is_ours(serving.spin_until(is_ours, 1 << 20).value)) continue;
        cpu::fence(cpu::acquire);
      }
      shared.data.set(shared.data.get() + 1);
      serving.store(ticket + 1, release_order);
    }
  };
  checker::SmallProgram program({clients, client}, [=](const checker::Shared& shared) {
    return shared.data.peek() != clients * rounds;
  });
  return program.prove(checker::Model::weak).is_proof();
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto search =
      std::string_view(argv[1]) == "relacy" ? search_with_relacy : search_with_shmlab;
  const auto count = [&](int index) { return static_cast<uint32_t>(std::stoul(argv[index])); };
  const std::clock_t began = std::clock();
  if (!search({count(2), count(3), true})) return 1;
  const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  if (search({count(2), count(3), false})) return 1;
  fmt::print("{}\n", seconds);
}
