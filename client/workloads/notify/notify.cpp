// Senders commit notifications, and listeners sleep until they are told to read them.
#include "client/workloads/common/connections.hpp"
#include "client/workloads/notify/ledger.hpp"
#include "client/workloads/notify/spec.hpp"
#include "shm/locks/latch.hpp"
#include "shm/notify/listener.hpp"
#include "shm/notify/sender.hpp"
#include "shm/stats/io_time.hpp"

namespace shmlab {
namespace {

using notify::Backlog;

// The first byte keeps a transaction's notifications from being repeats. The rest name the sender.
char payload_letter(ProcNumber sender) { return static_cast<char>('a' + sender % 26); }
std::string make_payload(size_t bytes, ProcNumber sender, uint32_t position) {
  std::string payload(bytes, payload_letter(sender));
  if (bytes > 0) payload.front() = static_cast<char>('0' + position);
  return payload;
}

class NotifyWorkload : public Workload {
 public:
  explicit NotifyWorkload(const RunContext& context);

  void run(Client& client, const Process& process) const override {
    connections_.connect(client);
    if (process.role.kind == RoleKind::client) {
      send(client, process.index);
    } else {
      Listening(*this, client, process.index).run();
    }
    connections_.disconnect(client);
  }

  void summarise(const Summary& summary) const override;

 private:
  struct Shared {
    cpu::Atomic<uint32_t> senders_finished;
    // Written under the commit lock, or with values of which any will do.
    alignas(cpu::apart_bytes) cpu::Observed<uint64_t> last_commit_page;
    cpu::Observed<Backlog::Level> worst_backlog;
    cpu::Observed<ProcNumber> slowest_listener;
    SHMLAB_FIELDS(senders_finished)
  };
  // A sender's buffers, kept from one transaction to the next.
  struct Transaction {
    std::vector<std::string> payloads;
    std::vector<ChannelLedger*> ledgers;
    std::vector<uint64_t> stamps;
  };

  class Listening {
   public:
    Listening(const NotifyWorkload& workload, Client& client, uint32_t index);
    void run();

   private:
    ChannelLedger& ledger() const { return workload_.ledger(database_, channel_); }
    void listen();
    void answer_signal();
    void receive(const notify::Notification& notification);

    const NotifyWorkload& workload_;
    Client& client_;
    uint32_t database_;
    uint32_t channel_;
    bool in_transaction_;
    notify::Listener listener_;
    Expected expected_;
    uint64_t received_ = 0;
  };

  // Runs that share a queue have different process numbers, and so different databases.
  notify::DatabaseId id_of(uint32_t database) const { return first_sender_ << 16 | database; }
  ChannelLedger& ledger(uint32_t database, uint32_t channel) const {
    return ledgers_[database * channels_.size() + channel];
  }
  void send(Client& client, uint32_t index) const;
  void transact(Client& client, notify::Sender& sender, Transaction& transaction) const;
  void note(Backlog backlog) const;
  std::string slowest_listener() const;

  Connections connections_;
  const notify::Queue& queue_;
  Pace pace_;
  bool checking_;
  ProcNumber first_sender_;
  ProcNumber first_listener_;
  uint32_t database_count_;
  uint32_t listeners_each_;
  uint32_t stuck_count_;
  uint32_t notifies_;
  size_t payload_bytes_;
  Nanoseconds commit_time_;
  Chance aborts_;
  Chance relisten_;
  std::vector<std::string> channels_;
  Shared* shared_;
  Array<ChannelLedger> ledgers_;

  CounterId sent_;
  CounterId aborted_;
  CounterId failed_;
  CounterId delivered_;
  CounterId wakeups_;
  CounterId useless_wakeups_;
  CounterId relistens_;
  HistogramId delay_;
  EventId idle_;
  EventId wal_sync_;
  DerivedId cpu_percent_;
  DerivedId cpu_each_;
  std::vector<std::pair<CounterId, DerivedId>> costs_each_;  // Totals, and the same a notification.
};

NotifyWorkload::NotifyWorkload(const RunContext& context)
    : connections_(context),
      queue_(context.segment.part<notify::Queue>()),
      pace_(context.pace),
      checking_(context.settings.engine() == Engine::checker),
      first_sender_(context.first_of(RoleKind::client)),
      first_listener_(context.first_of(RoleKind::helper)),
      database_count_(context.settings[setting::databases]),
      listeners_each_(context.settings[setting::listeners]),
      stuck_count_(context.settings[setting::stuck]),
      notifies_(context.settings[setting::notifies]),
      payload_bytes_(context.settings[setting::payload]),
      commit_time_(context.settings[setting::commit_time]),
      aborts_(Chance::percent(context.settings[setting::aborts])),
      relisten_(Chance::percent(context.settings[setting::relisten])),
      channels_(context.settings[setting::channels]),
      shared_(context.layout.one<Shared>("NotifyRun")),
      ledgers_(context.layout.array<ChannelLedger>(
          "ChannelLedger", database_count_ * channels_.size(), Paging::sparse)),
      sent_(context.layout.catalog().counter({"sent", Better::more})),
      aborted_(context.layout.catalog().counter({"aborted"})),
      failed_(context.layout.catalog().counter({"failed", Better::less})),
      delivered_(context.layout.catalog().counter({"delivered", Better::more})),
      wakeups_(context.layout.catalog().counter({"wakeups", Better::less})),
      useless_wakeups_(context.layout.catalog().counter({"useless_wakeups", Better::less})),
      relistens_(context.layout.catalog().counter({"relistens"})),
      delay_(context.layout.catalog().histogram(
          {"delay_ns", Better::less, Unit::nanoseconds, "delay"})),
      idle_(context.layout.catalog().wait_event("ClientRead")),
      wal_sync_(context.layout.catalog().wait_event("WalSync")),
      cpu_percent_(context.layout.catalog().derived(
          {"cpu_percent", Better::less, Unit::percent, "CPU percent"})),
      cpu_each_(context.layout.catalog().derived(
          {"cpu_ns_per_notification", Better::less, Unit::nanoseconds, "CPU per notification"})) {
  Catalog& catalog = context.layout.catalog();
  for (const CounterId total :
       {wakeups_, useless_wakeups_, queue_.exclusive_acquires(), queue_.slots_visited()}) {
    const std::string name =
        catalog.counters()[static_cast<size_t>(total)].name + "_per_notification";
    costs_each_.emplace_back(total, catalog.derived({name, Better::less}));
  }
  for (size_t index = 0; index < channels_.size(); ++index) {
    channels_[index] = fmt::format("c{}", index);
  }
}

void NotifyWorkload::send(Client& client, uint32_t index) const {
  notify::Sender sender(queue_, client);
  Transaction transaction;
  for (uint32_t position = 0; position < notifies_; ++position) {
    transaction.payloads.push_back(make_payload(payload_bytes_, client.number(), position));
  }
  for (Pacer pacer(client, pace_, index); pacer.next();) transact(client, sender, transaction);
  if (shared_->senders_finished.fetch_add(1) + 1 < pace_.client_count) return;
  for (uint32_t listener = 0; listener < database_count_ * listeners_each_; ++listener) {
    set_latch(client, first_listener_ + listener);
  }
}

void NotifyWorkload::transact(Client& client, notify::Sender& sender,
                              Transaction& transaction) const {
  auto& [payloads, ledgers, stamps] = transaction;
  const uint32_t database = client.random.below(database_count_);
  const bool aborts = client.random.draw(aborts_);
  ledgers.clear();
  stamps.clear();
  sender.begin(id_of(database));
  for (const std::string& payload : payloads) {
    const auto channel = static_cast<uint32_t>(client.random.below(channels_.size()));
    if (sender.notify(channels_[channel], payload)) ledgers.push_back(&ledger(database, channel));
  }

  sender.lock();
  for (ChannelLedger* ledger : ledgers) stamps.push_back(ledger->offer());
  if (const bool fits = sender.append(); fits && !aborts) {
    spend_io_time(client, wal_sync_, commit_time_);
    sender.commit(stamps);
    for (ChannelLedger* ledger : ledgers) ledger->confirm();
    shared_->last_commit_page.set(sender.written().end.page());
    client.count(sent_, stamps.size());
  } else {
    sender.abort();
    for (ChannelLedger* ledger : ledgers) ledger->withdraw();
    client.count(fits ? aborted_ : failed_);
  }
  note(sender.finish());
}

void NotifyWorkload::note(Backlog backlog) const {
  if (backlog.level == Backlog::Level::none || backlog.level < shared_->worst_backlog.get()) return;
  shared_->worst_backlog.set(backlog.level);
  if (backlog.slowest != no_proc) shared_->slowest_listener.set(backlog.slowest);
}

NotifyWorkload::Listening::Listening(const NotifyWorkload& workload, Client& client, uint32_t index)
    : workload_(workload),
      client_(client),
      database_(index / workload.listeners_each_),
      channel_(index % workload.listeners_each_ % workload.channels_.size()),
      in_transaction_(index < workload.stuck_count_),
      listener_(workload.queue_, client, workload.id_of(database_),
                [this](const notify::Notification& notification) { receive(notification); }) {}

// It reads only when signalled, even at the end, so that a lost wake-up shows as a lost message.
void NotifyWorkload::Listening::run() {
  listen();
  client_.start();
  bool owes_read = false;
  while (true) {
    reset_latch(client_);
    client_.running();  // The senders decide when it ends, but it must notice the window open.
    const bool last_turn =
        workload_.shared_->senders_finished.load() == workload_.pace_.client_count;
    while (listener_.take_signal()) {
      owes_read = in_transaction_;
      answer_signal();
    }
    if (last_turn) break;
    wait_latch(client_, workload_.idle_);
  }
  if (owes_read) listener_.read();
  expected_.check_nothing_is_due(ledger());
  listener_.check_lag({workload_.shared_->last_commit_page.get(), 0});
  client_.finish_work();
  listener_.unlisten();
}

void NotifyWorkload::Listening::listen() {
  expected_.before_listen(ledger());
  listener_.listen(workload_.channels_[channel_]);
  expected_.after_listen(ledger());
}

void NotifyWorkload::Listening::answer_signal() {
  const uint64_t received_before = received_;
  if (!in_transaction_) listener_.read();
  client_.count(workload_.wakeups_);
  if (received_ == received_before) {
    client_.count(workload_.useless_wakeups_);
  } else if (client_.random.draw(workload_.relisten_)) {
    client_.count(workload_.relistens_);
    listener_.unlisten();
    channel_ = static_cast<uint32_t>(client_.random.below(workload_.channels_.size()));
    listen();
  }
}

void NotifyWorkload::Listening::receive(const notify::Notification& notification) {
  const std::string_view payload = notification.payload;
  if (notification.database != workload_.id_of(database_) ||
      notification.channel != workload_.channels_[channel_]) {
    fail("delivery", "got a notification for another database or channel");
  }
  if (payload.size() != workload_.payload_bytes_ ||
      (payload.size() > 1 && payload.back() != payload_letter(notification.sender))) {
    fail("delivery", "got a payload that its sender did not write");
  }
  expected_.receive(notification.stamp);
  ++received_;
  client_.count(workload_.delivered_);
  client_.record(workload_.delay_, notification.delay);
}

std::string NotifyWorkload::slowest_listener() const {
  const ProcNumber number = shared_->slowest_listener.get();
  if (number == no_proc) return "no listener was behind, but the tail moves too seldom";
  const uint32_t index = number - first_listener_;
  if (index >= database_count_ * listeners_each_) {
    return fmt::format("a listener of another run, in process slot {}, held the tail back", number);
  }
  return fmt::format("listener {} of database {}{} held the tail back", index,
                     index / listeners_each_,
                     index < stuck_count_ ? ", which is stuck in a transaction," : "");
}

void NotifyWorkload::summarise(const Summary& summary) const {
  const double sent = summary[sent_];
  if (summary.cpu_time) {
    const double cpu_seconds = static_cast<double>(*summary.cpu_time) / second;
    summary.set_quotient(cpu_percent_, 100 * cpu_seconds, summary.trial.seconds);
    summary.set_quotient(cpu_each_, cpu_seconds * second, sent);
  }
  for (const auto& [total, each] : costs_each_) summary.set_quotient(each, summary[total], sent);
  if (checking_) return;  // Its queue is meant to fill.
  const Backlog::Level backlog = shared_->worst_backlog.get();
  if (backlog == Backlog::Level::full) {
    summary.warn(
        "the notify queue was full, so transactions failed, and throughput includes them: " +
        slowest_listener());
  } else if (backlog == Backlog::Level::half_full) {
    summary.warn("the notify queue was half full: " + slowest_listener());
  }
}

}  // namespace

std::unique_ptr<Workload> make_notify_workload(const RunContext& context) {
  return make_workload<NotifyWorkload>(context);
}

}  // namespace shmlab
