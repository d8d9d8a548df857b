// A parallel query: each worker sends tuples through a queue, and one leader reads them all.
#include <fmt/format.h>

#include <numeric>

#include "client/workloads/gather/plan.hpp"

namespace shmlab {
namespace {

struct GatherMetrics {
  explicit GatherMetrics(Catalog& catalog)
      : message_rate(catalog.derived({"messages_per_second", Better::more})),
        byte_rate(catalog.derived({"bytes_per_second", Better::more, Unit::bytes})),
        blocked_full(catalog.derived_total(
            {"blocked_full_ns", Better::less, Unit::nanoseconds, "blocked full"})),
        blocked_empty(catalog.derived_total(
            {"blocked_empty_ns", Better::less, Unit::nanoseconds, "blocked empty"})),
        least_share(catalog.derived({"worker_share_min", Better::more, Unit::share})),
        largest_share(catalog.derived({"worker_share_max", Better::less, Unit::share})) {}

  DerivedId message_rate;
  DerivedId byte_rate;
  DerivedId blocked_full;
  DerivedId blocked_empty;
  DerivedId least_share;
  DerivedId largest_share;
};

class GatherWorkload : public Workload {
 public:
  explicit GatherWorkload(const RunContext& context)
      : plan_(context),
        metrics_(context.layout.catalog()),
        is_timed_(context.settings.engine() != Engine::checker) {}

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

  void summarise(const Summary& summary) const override {
    const double seconds = summary.trial.seconds;
    if (!is_timed_ || seconds == 0) return;
    summary.set(metrics_.message_rate, summary[plan_.message_count] / seconds);
    summary.set(metrics_.byte_rate, summary[plan_.byte_count] / seconds);
    const QueueStats& queues = plan_.queues.stats();
    summary.set(metrics_.blocked_full, summary.waited(queues.wait_to_send));
    summary.set(metrics_.blocked_empty,
                summary.waited(plan_.wait_for_tuples) + summary.waited(queues.wait_to_receive));
    add_shares(summary);
    warn_if_unsteady(summary);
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

  void add_shares(const Summary& summary) const {
    Trial& trial = summary.trial;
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
    summary.set(metrics_.least_share, std::ranges::min(shares));
    summary.set(metrics_.largest_share, std::ranges::max(shares));
    // Four figures keep the list of a thousand workers short.
    for (double& share : shares) share = std::stod(fmt::format("{:.4g}", share));
    trial.lists["worker_shares"] = std::move(shares);
  }

  void warn_if_unsteady(const Summary& summary) const {
    constexpr double tolerance = 0.1;
    const auto [fewer, more] =
        std::minmax({summary[plan_.sent_count], summary[plan_.message_count]});
    if (plan_.limit != UINT64_MAX || fewer >= (1 - tolerance) * more) return;
    summary.warn(
        "tuples sent and received in the measured time differ by over 10%, as the queues hold so "
        "many; a longer duration gives steadier figures");
  }

  GatherPlan plan_;
  GatherMetrics metrics_;
  bool is_timed_;
};

}  // namespace

std::unique_ptr<Workload> make_gather_workload(const RunContext& context) {
  return make_workload<GatherWorkload>(context);
}

}  // namespace shmlab
