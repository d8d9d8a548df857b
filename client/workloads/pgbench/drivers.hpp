// pgbench itself: one driver process for each backend. The two take turns, as over a socket, so a
// client is two processes that are never both running, and each statement costs two wake-ups.
// Remote drivers are no processes: a backend just sleeps for their time and the network's.
#pragma once

#include <cmath>

#include "client/harness/workload.hpp"
#include "client/workloads/pgbench/spec.hpp"
#include "shm/stats/wait.hpp"

namespace shmlab {

// A time that varies by half either way. Were it constant, clients would fall into step and
// stop meeting at locks.
inline Nanoseconds about(Client& client, double mean_ns) {
  return mean_ns > 0 ? std::llround(mean_ns * (0.5 + client.delay_random.unit())) : 0;
}
inline void compute_about(Client& client, double mean_ns) { cpu::compute(about(client, mean_ns)); }

class Drivers {
 public:
  explicit Drivers(const RunContext& context)
      : sockets_(context.layout.array<Socket>("Socket", driver_count(context.settings))),
        round_trip_(context.settings.value_or(setting::round_trip, 0)),
        client_read_(context.layout.catalog().wait_event("ClientRead")),
        driver_read_(context.layout.catalog().idle_event("PgbenchRead")) {}

  // A backend's: sends its last result, and waits while its driver spends this long on the next
  // statement.
  void await_statement(Client& client, uint32_t index, double driver_ns) const {
    if (round_trip_ > 0) {
      const Wait wait(client, client_read_);
      cpu::sleep_for(round_trip_ + about(client, driver_ns));
    }
    if (sockets_.size() == 0) return;
    send(index, driver_ns);
    receive(client, sockets_[index].to_backend, client_read_);
  }
  void hang_up(uint32_t index) const {
    if (sockets_.size() > 0) send(index, hung_up);
  }

  // The life of a driver.
  void drive(Client& client, uint32_t index) const {
    Socket& socket = sockets_[index];
    for (client.start();; socket.to_backend.post()) {
      receive(client, socket.to_driver, driver_read_);
      client.running();  // Only so that it notices the measured window.
      const double work_ns = socket.work_ns.get();
      if (work_ns == hung_up) return;
      compute_about(client, work_ns);
    }
  }

 private:
  static constexpr double hung_up = -1;

  struct alignas(cpu::apart_bytes) Socket {
    Semaphore to_driver;
    Semaphore to_backend;
    cpu::Plain<double> work_ns;
    SHMLAB_FIELDS(to_driver, to_backend, work_ns)
  };

  void send(uint32_t index, double work_ns) const {
    sockets_[index].work_ns.set(work_ns);
    sockets_[index].to_driver.post();
  }
  static void receive(Client& client, Semaphore& semaphore, EventId event) {
    const Wait wait(client, event);
    semaphore.take();
  }

  Array<Socket> sockets_;
  Nanoseconds round_trip_;  // 0 unless they are remote.
  EventId client_read_;
  EventId driver_read_;  // The mirror image of the backends' work.
};

}  // namespace shmlab
