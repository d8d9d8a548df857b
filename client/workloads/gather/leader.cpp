// The leader of a Gather or a Gather Merge. When the run ends it still reads every queue to its
// end, without the made-up work, so that a lost tuple cannot hide behind the deadline.
#include <queue>

#include "client/workloads/gather/plan.hpp"
#include "shm/registry/reader.hpp"

namespace shmlab {
namespace {

class Leader {
 public:
  Leader(const GatherPlan& plan, Client& client)
      : plan_(plan), client_(client), scans_left_(plan.leader_scans ? plan.pace.ops_limit : 0) {
    // Attaching is not measured, but the checker should see it race with the first tuples.
    if (client.checking()) client.start();
    inbox_ = plan.queues.attach_receiver(client);
    workers_.reserve(plan.worker_count);
    client.start();
    for (uint32_t worker = 0; worker < plan.worker_count; ++worker) {
      workers_.emplace_back(plan.tuples, worker, plan.sent[worker].seed.get());
    }
  }

  // Queues come first. The leader scans only after a lap without a tuple.
  template <typename Reader>
  void gather() {
    Reader reader(*inbox_);
    Message message = {};
    while (wants_more()) {
      const Transfer result = reader.next(message);
      if (result == Transfer::done) {
        accept(message);
        emit(plan_.projection_time(message.bytes));
      } else if (scan()) {
        emit(0);
      } else if (result == Transfer::would_block) {
        inbox_->wait_for_any(plan_.wait_for_tuples);
      } else {
        return;
      }
    }
  }

  // Each source's tuples are sorted on their number. The leader's own scan is the last source.
  void merge() {
    using Head = std::pair<uint64_t, uint32_t>;  // A source's lowest key, and the source.
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    read_ahead_.resize(plan_.worker_count);
    for (uint32_t source = 0; source <= plan_.worker_count; ++source) {
      if (fetch(source)) heads.emplace(0, source);
    }
    while (!heads.empty()) {
      const auto [key, source] = heads.top();
      heads.pop();
      cpu::account(heap_level_ns * std::bit_width(heads.size()));
      emit(source == plan_.worker_count ? 0 : plan_.projection_time(read_ahead_[source].take()));
      if (!wants_more()) return;
      if (fetch(source)) heads.emplace(key + 1, source);
    }
  }

  void finish() {
    for (uint32_t queue = 0; queue < inbox_->size(); ++queue) {
      if (inbox_->is_open(queue)) inbox_->detach(queue);
    }
    for (uint32_t worker = 0; worker < plan_.worker_count; ++worker) {
      plan_.received[worker].tuples.set(workers_[worker].count());
      plan_.received[worker].cut_short.set(!wants_more());
    }
  }

 private:
  static constexpr Nanoseconds heap_level_ns = 3;

  // The sizes of a worker's tuples that have been read and verified, but not yet merged.
  struct ReadAhead {
    static constexpr size_t tuples_max = 1 + 10;  // The head, and PostgreSQL's ten more.
    std::array<uint32_t, tuples_max> bytes;
    uint32_t count = 0;
    uint32_t taken = 0;

    uint32_t take() { return bytes[taken++]; }
  };

  bool wants_more() const { return emitted_ < plan_.limit; }

  void accept(const Message& message) {
    ensure(message.sender < workers_.size(), "a tuple comes from no worker");
    Tuples& tuples = workers_[message.sender];
    if (tuples.next_is_timed()) {
      client_.record_wait(plan_.delays, cpu::now() - plan_.sent_at(message.sender, tuples).get(),
                          Phase::measuring, plan_.tuples.timed_gap);
    }
    tuples.verify_next(message.read());
    client_.count(plan_.message_count);
    client_.count(plan_.byte_count, message.bytes);
    if (client_.measuring()) plan_.received[message.sender].in_window.add(1);
  }

  void emit(Nanoseconds projection) {
    if (!client_.running()) return;
    cpu::compute(projection + plan_.leader_think);
    if (!plan_.counted_at_workers) client_.stats().ops.add(1);
    if (client_.measuring()) ++emitted_;
  }

  // Makes one tuple of the leader's own, if it has any left.
  bool scan() {
    if (scans_left_ == 0 || !client_.running()) return false;
    if (client_.measuring()) --scans_left_;
    cpu::compute(plan_.pace.think);
    client_.count(plan_.leader_tuple_count);
    if (plan_.counted_at_workers) client_.stats().ops.add(1);
    return true;
  }

  // Waits for the source's next tuple, and reads ahead as far as it can without waiting.
  bool fetch(uint32_t source) {
    if (source == plan_.worker_count) return scan();
    ReadAhead& ahead = read_ahead_[source];
    if (ahead.taken < ahead.count) return true;
    ahead.count = ahead.taken = 0;
    Message message = {};
    for (Transfer result = inbox_->receive(source, message); result == Transfer::done;
         result = inbox_->try_receive(source, message)) {
      accept(message);
      ahead.bytes[ahead.count++] = message.bytes;
      if (ahead.count == ReadAhead::tuples_max) break;
    }
    return ahead.count > 0;
  }

  const GatherPlan& plan_;
  Client& client_;
  std::unique_ptr<Inbox> inbox_;
  std::vector<Tuples> workers_;
  std::vector<ReadAhead> read_ahead_;
  uint64_t scans_left_;
  uint64_t emitted_ = 0;
};

}  // namespace

void run_gather_leader(const GatherPlan& plan, Client& client) {
  Leader leader(plan, client);
  if (plan.merge) {
    leader.merge();
  } else {
    ReaderRegistry::visit(plan.reader,
                          [&]<typename R>(std::type_identity<R>) { leader.gather<R>(); });
  }
  leader.finish();
}

}  // namespace shmlab
