// ticket-schedules shmlab|relacy 2|3: prints schedules a second of CPU time. It is a program of its
// own because Relacy replaces the heap, and the other benchmarks use the native cpu interface.
#include <fmt/format.h>

#include <ctime>

#include "tests/bench/sim/searches.hpp"
#include "tests/sim/small_program.hpp"

bool search_with_shmlab(uint32_t clients, uint64_t schedules, bool releases) {
  using namespace shmlab;
  const cpu::Order release_order = releases ? cpu::release : cpu::relaxed;
  const auto client = [release_order](checker::Shared& shared) {
    cpu::Atomic<uint32_t>& next = shared.x;
    cpu::Atomic<uint32_t>& serving = shared.y;
    for (uint32_t round = 0; round < ticket_rounds; ++round) {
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
  checker::SmallProgram program({clients, client}, [clients](const checker::Shared& shared) {
    return shared.data.peek() != clients * ticket_rounds;
  });
  return !program.sample(checker::Model::weak, schedules).failure;
}

int main(int argc, char** argv) {
  constexpr uint64_t schedules = 100'000;
  if (argc != 3) return 2;
  const auto search =
      std::string_view(argv[1]) == "relacy" ? search_with_relacy : search_with_shmlab;
  const uint32_t clients = std::string_view(argv[2]) == "2" ? 2 : 3;
  const std::clock_t began = std::clock();
  if (!search(clients, schedules, true)) return 1;
  const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  if (search(clients, schedules, false)) return 1;
  fmt::print("{}\n", schedules / seconds);
}
