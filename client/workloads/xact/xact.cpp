// A transaction without the buffer pool: it updates one of a few rows, reads another, and ends.
#include "client/workloads/common/commits.hpp"
#include "client/workloads/common/connections.hpp"
#include "client/workloads/common/stray_post.hpp"
#include "client/workloads/common/tally.hpp"
#include "config/settings/resolve.hpp"
#include "shm/xact/rows.hpp"

namespace shmlab {
namespace {

constexpr CountSetting table_rows({.name = "table-rows",
                                   .fallback = "1000",
                                   .min = "1",
                                   .max = "1000000",
                                   .help = "rows that transactions choose from"});

constexpr PercentSetting rollbacks({.name = "rollbacks",
                                    .fallback = "0",
                                    .help = "share of transactions that roll back"});

constexpr uint32_t rows_per_page = 8;
constexpr uint32_t update_record_bytes = 72;

class BarePage final : public RowPage {
 public:
  BarePage(Client& client, LwLock lock) : client_(client), lock_(lock) {}

  void lock(Mode mode) override { lock_.acquire(client_, mode); }
  void unlock() override { lock_.release(client_); }
  // Without a pool or a plan there is nothing to write out, look up or evaluate.
  void mark_dirty() override {}
  void revisit() override {}
  void recheck_row() override {}

 private:
  Client& client_;
  LwLock lock_;
};

class XactWorkload : public Workload {
 public:
  explicit XactWorkload(const RunContext& context)
      : segment_(context.segment),
        connections_(context),
        commits_(context),
        pace_(context.pace),
        row_count_(context.settings[table_rows]),
        savepoints_(context.settings[setting::savepoints]),
        rollbacks_(Chance::percent(context.settings[rollbacks])),
        rows_(context.layout, "Row", {context.first_of(RoleKind::client), 0}, row_count_,
              row_count_),
        pages_(context.layout, "BufferContent", (row_count_ - 1) / rows_per_page + 1),
        updates_(context.layout, "CommittedUpdates"),
        finished_(context.layout, "FinishedClients") {}

  void initialise() override { commits_.initialise(); }

  void run(Client& client, const Process& process) const override {
    Transaction transaction(segment_, client, commits_.sync_time());
    commits_.prepare(transaction.wal, process);
    connections_.connect(client);
    uint64_t committed = 0;
    with_stray_post(client, [&] {
      for (Pacer pacer(client, pace_, process.index); pacer.next();) {
        committed += transact(transaction) == Ending::abort ? 0 : 1;
      }
    });
    updates_.add(client, committed);
    if (finished_.add(client, 1) == pace_.client_count && !rollbacks_.never())
      clear_aborted_versions(transaction);
    connections_.disconnect(client);
  }

  void check_at_rest(Violations& violations) const override {
    rows_.check_at_rest(updates_.at_rest(), violations);
  }

 private:
  Ending transact(Transaction& transaction) const {
    Client& client = transaction.client;
    transaction.begin();
    // A check wants transactions that overflow beside others that do not.
    const uint32_t count = client.checking() ? client.random.below(savepoints_ + 1) : savepoints_;
    for (uint32_t made = 1; made < count; ++made) {
      transaction.begin_savepoint();
      transaction.xid_for_writing();
      transaction.release_savepoint();
    }
    if (count > 0) transaction.begin_savepoint();
    const uint32_t row = client.random.below(row_count_);
    BarePage page = page_of(client, row);
    rows_.update(transaction, page, row, read(transaction, row), update_record_bytes);
    if (count > 0) transaction.release_savepoint();
    read(transaction, client.random.below(row_count_));

    Ending ending = Ending::abort;
    if (!client.random.draw(rollbacks_)) {
      ending =
          commits_.next_is_synchronous(client) ? Ending::commit : Ending::commit_asynchronously;
    }
    transaction.end(ending);
    return ending;
  }

  Rows::Version read(Transaction& transaction, uint32_t row) const {
    transaction.take_snapshot();
    BarePage page = page_of(transaction.client, row);
    page.lock(Mode::shared);
    const Rows::Version version = rows_.visible_version(transaction, row);
    page.unlock();
    return version;
  }

  void clear_aborted_versions(Transaction& transaction) const {
    for (uint32_t row = 0; row < row_count_; ++row) read(transaction, row);
    transaction.drop_snapshot();
  }

  BarePage page_of(Client& client, uint32_t row) const {
    return {client, pages_[row / rows_per_page]};
  }

  const Segment& segment_;
  Connections connections_;
  Commits commits_;
  Pace pace_;
  uint32_t row_count_;
  uint32_t savepoints_;
  Chance rollbacks_;
  Rows rows_;
  LwLocks pages_;
  Tally updates_;
  Tally finished_;
};

void xact_defaults(Draft& draft) {
  suggest_lock_table_for(draft, 0);
  if (!draft.checking()) return;
  draft.suggest(table_rows, "3");
  draft.suggest(setting::savepoints, "2");
  draft.suggest(rollbacks, "30");
  draft.drop(setting::commit_time, "under the checker");
}

}  // namespace

extern const WorkloadSpec xact_workload = {
    .name = "xact",
    .summary = "update a row and commit: XIDs, their locks, the commit log and subtransactions",
    .operation = "transaction",
    .module = {.title = slru_title,
               .uses = {&transaction_module},
               .settings = {&table_rows, &setting::savepoints, &rollbacks, &setting::commit_time},
               .defaults = xact_defaults},
    .make = make_workload<XactWorkload>};

}  // namespace shmlab
