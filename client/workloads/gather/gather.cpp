// A parallel query: each worker sends tuples through a queue, and one leader reads them all.
#include <fmt/format.h>

#include <numeric>

#include "client/workloads/gather/plan.hpp"

namespace shmlab {
namespace {

class GatherWorkload : public Workload {
 public:
  explicit GatherWorkload(const RunContext& context) : plan_(context) {}

  void run(Client& client, const Process& process) const override {
    if (process.role.kind == RoleKind::client) {
      work(client, process.index);
    } else {
      run_gather_leader(plan_, client);
    }
  }

  void check_at_rest(Violations& violations) const override {
    plan_.queues.check_at_rest(violations);
    for (uint32_t worker = 0; worker < plan_.worker_count; ++worker) {
      const uint64_t sent = plan_.sent[worker].tuples.get();
      const uint64_t received = plan_.received[worker].tuples.get();
      if (sent == received || plan_.received[worker].cut_short.get()) continue;
      violations.push_back(
          {"lost-message", fmt::format("worker {} sent {} tuples, but the leader received {}",
                                       worker, sent, received)});
      return;
    }
  }

  void summarise(Trial& trial) const override {
    if (plan_.delays == nullptr || trial.seconds == 0) return;
    Figures& metrics = trial.metrics;
    metrics["messages_per_second"] = metrics["messages"] / trial.seconds;
    metrics["bytes_per_second"] = metrics["bytes"] / trial.seconds;
    const auto waited = [&](const std::string& event) {
      return trial.waits_ns.contains(event) ? trial.waits_ns.at(event) : 0;
    };
    metrics["blocked_full_ns"] = waited("MessageQueueSend");
    metrics["blocked_empty_ns"] = waited("ExecuteGather") + waited("MessageQueueReceive");
    if (const Percentiles delay = plan_.delays->percentiles(); delay.samples > 0) {
      metrics["delay_ns_p50"] = delay.p50;
      metrics["delay_ns_p99"] = delay.p99;
      metrics["delay_ns_max"] = delay.max;
    }
    add_shares(trial);
    warn_if_unsteady(trial);
  }

 private:
  void work(Client& client, uint32_t worker) const {
    GatherPlan::Sent& sent = plan_.sent[worker];
    sent.seed.set(client.random.next());
    Tuples tuples(plan_.tuples, worker, sent.seed.get());
    std::vector<uint64_t> buffer(plan_.tuples.bytes_max / word_bytes + 1);
    // Attaching is not measured, but the checker should see it race with the first tuples.
    if (client.checking()) client.start();
    const std::unique_ptr<Outbox> outbox = plan_.queues.attach_sender(client, worker);

    uint64_t count = 0;
    auto& ops = plan_.counted_at_workers ? client.stats().ops : sent.attempts;
    for (Pacer pacer(client, plan_.pace, worker, ops); pacer.next(); ++count) {
      if (tuples.next_is_timed()) plan_.sent_at(worker, tuples).set(cpu::now());
      const Bytes tuple = tuples.make_next(buffer.data());
      if (outbox->send({&tuple, 1}, Flush::when_due) != Transfer::done) break;
      client.count(plan_.sent_count);
    }
    sent.tuples.set(count);
    outbox->finish();
  }

  void add_shares(Trial& trial) const {
    if (!plan_.counted_at_workers) {
      for (uint32_t worker = 0; worker < plan_.worker_count; ++worker) {
        trial.client_ops[worker] = plan_.received[worker].in_window.get();
      }
    }
    const uint64_t total = std::reduce(trial.client_ops.begin(), trial.client_ops.end());
    if (total == 0) return;
    std::vector<double> shares;
    for (const uint64_t tuples : trial.client_ops) {
      shares.push_back(static_cast<double>(tuples) / static_cast<double>(total));
    }
    trial.metrics["worker_share_min"] = std::ranges::min(shares);
    trial.metrics["worker_share_max"] = std::ranges::max(shares);
    trial.extra["worker_shares"] = fmt::format("[{:.4g}]", fmt::join(shares, ","));
  }

  void warn_if_unsteady(Trial& trial) const {
    constexpr double tolerance = 0.1;
    const auto [fewer, more] = std::minmax(trial.metrics["sent"], trial.metrics["messages"]);
    if (plan_.limit != UINT64_MAX || (more > 0 && fewer >= (1 - tolerance) * more)) return;
    trial.warnings.emplace_back(
        more == 0 ? "no tuple was completed in the measured time; give a longer duration, or ops"
                  : "tuples sent and received in the measured time differ by over 10%, as the "
                    "queues hold so many; a longer duration gives steadier figures");
  }

  GatherPlan plan_;
};

}  // namespace

std::unique_ptr<Workload> make_gather_workload(const RunContext& context) {
  return std::make_unique<GatherWorkload>(context);
}

}  // namespace shmlab
