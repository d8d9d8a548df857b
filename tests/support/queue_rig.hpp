// Queues on a real segment, with a Client for each end. Forked children share it.
#pragma once

#include <deque>

#include "client/workloads/gather/spec.hpp"
#include "config/base/descriptor.hpp"
#include "config/settings/resolve.hpp"
#include "shm/queues/queues.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab::test {

class QueueRig : Host {
 public:
  QueueRig(const std::string& queue, size_t ring_bytes, uint32_t sender_count = 1,
           std::vector<Given> given = {}, bool ready_flags = false)
      : settings_(settings_for(queue, sender_count, std::move(given))),
        plan_{settings_[setting::queue], settings_[setting::ring_index], ring_bytes, sender_count,
              ready_flags},
        segment_memory_(shared(Segment::bytes_needed(settings_))),
        segment_(settings_, segment_memory_.address()),
        queue_memory_(shared(queue_bytes_needed())),
        layout_(queue_memory_.address(), settings_, segment_.catalog()),
        queues_(layout_, plan_) {
    if (cpu::native::calibration.ns_per_tick == 0)
      cpu::native::calibration = cpu::native::calibrate();
    segment_.initialise({});
    segment_.admit_background();  // Its phase stands in for a run's.
    layout_.initialise_locks();
    const Procs& procs = segment_.procs();
    for (ProcNumber number = procs.first_backend; number < procs.count(); ++number) {
      clients_.emplace_back(
          Client::Setup{procs, number, settings_, number, segment_.background_phase(), *this});
    }
  }

  const Queues& queues() const { return queues_; }
  size_t end_count() const { return clients_.size(); }
  Client& receiver() { return clients_.front(); }
  Client& sender(uint32_t index) { return clients_[1 + index]; }

 private:
  static Settings settings_for(const std::string& queue, uint32_t sender_count,
                               std::vector<Given> given) {
    given.push_back({"queue", queue});
    given.push_back({"clients", std::to_string(sender_count)});
    return resolve(workload_named("gather"), given);
  }

  static Mapping shared(size_t bytes) {
    return {bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1};
  }

  size_t queue_bytes_needed() {
    Layout layout(0, settings_, segment_.catalog());
    const Queues queues(layout, plan_);
    return layout.bytes();
  }

  void wait_for_start(Client& /*client*/) override {}

  Settings settings_;
  Queues::Plan plan_;
  Mapping segment_memory_;
  Segment segment_;
  Mapping queue_memory_;
  Layout layout_;
  Queues queues_;
  std::deque<Client> clients_;
};

}  // namespace shmlab::test
