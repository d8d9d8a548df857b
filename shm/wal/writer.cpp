#include "shm/wal/writer.hpp"

#include "shm/locks/rest.hpp"
#include "shm/wal/user.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds delay = 200 * millisecond;  // wal_writer_delay
constexpr uint32_t idle_rounds_max = 50;
constexpr Nanoseconds hibernation = 25 * delay;

void announce_hibernation(const Wal& wal, Client& client, bool hibernates) {
  wal.info_lock[0].acquire(client);
  wal.requests->writer_hibernates.set(hibernates);
  wal.info_lock[0].release(client);
}

}  // namespace

void run_wal_writer(const Segment& segment, Client& client, const Process& /*process*/) {
  const Wal& wal = segment.part<Wal>();
  WalUser user(wal, client, 0);
  wal.writer->store(client.number());
  client.start();
  Nanoseconds synced_at = cpu::now();
  uint32_t idle_rounds = 0;
  bool announced = false;
  while (true) {
    const Nanoseconds limit = idle_rounds < idle_rounds_max ? delay : hibernation;
    // Under the checker no timeout may hide a lost wake-up.
    rest(client, wal.statistics.writer_idle, client.checking() ? cpu::forever : limit);
    if (!client.running()) break;
    // Before the round that may be the last, so that a commit is either seen by it or wakes us.
    if (const bool may_hibernate = idle_rounds + 1 >= idle_rounds_max; may_hibernate != announced) {
      announce_hibernation(wal, client, announced = may_hibernate);
    }
    user.sync_time = wal.device->background_sync_time.get();
    const Nanoseconds now = cpu::now();
    const WalUser::Round round = user.write_in_background(now - synced_at >= delay);
    if (round == WalUser::Round::synced) synced_at = now;
    idle_rounds = round == WalUser::Round::idle ? idle_rounds + 1 : 0;
  }
  if (announced) announce_hibernation(wal, client, false);
  wal.writer->store(no_proc);
}

}  // namespace shmlab
