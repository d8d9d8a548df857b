// pgbench itself: one driver process for each backend. The two take turns, as over a socket, so a
// client is two processes that are never both running, and each statement costs two wake-ups.
#pragma once

#include <cmath>

#include "shm/stats/wait.hpp"

namespace shmlab {

// CPU time that varies by half either way. Were it constant, clients would fall into step and
// stop meeting at locks.
inline void compute_about(Client& client, double mean_ns) {
  if (mean_ns > 0) cpu::compute(std::llround(mean_ns * (0.5 + client.delay_random.unit())));
}

class Drivers {
 public:
  // With a count of 0 there are none, and the calls of backends do nothing.
  Drivers(Layout& layout, uint32_t count)
      : sockets_(layout.array<Socket>("Socket", count)),
        client_read_(layout.catalog().wait_event("ClientRead")),
        driver_read_(layout.catalog().idle_event("PgbenchRead")) {}

  // A backend's: sends its last result, and waits while its driver spends this long on the next
  // statement.
  void await_statement(Client& client, uint32_t index, double driver_ns) const {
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
  EventId client_read_;
  EventId driver_read_;  // The mirror image of the backends' work.
};

}  // namespace shmlab
