// pgbench's built-in scripts with prepared statements, reduced to what they do in shared memory.
// docs/buffers.md lists the steps, and what is left out.

#include <utility>

#include "client/workloads/common/connections.hpp"
#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/pgbench/drivers.hpp"
#include "client/workloads/pgbench/row_locks.hpp"
#include "client/workloads/pgbench/spec.hpp"
#include "client/workloads/pgbench/table.hpp"
#include "client/workloads/pgbench/wal.hpp"
#include "client/workloads/pool/pool_workload.hpp"
#include "client/workloads/pool/warm_pool.hpp"

namespace shmlab {
namespace {

constexpr uint32_t snapshots_per_statement = 2;  // At Bind, and as the portal starts.
constexpr uint32_t history_rows_per_page = 157;
// Of account updates, those that find no room in their page and so must be indexed again. On a
// real server this falls from nearly all to few as the table ages; it is about this after two
// updates a page.
constexpr double moved_percent = 30;
constexpr double share_under_lock = 0.125;  // Of a step's CPU time: the search within a page.

// What the backends of a run share.
struct Database {
  Database(const RunContext& context, bool has_writers)
      : scale(context.settings[setting::scale]),
        accounts(Relation::accounts, Relation::accounts_index, uint64_t{100'000} * scale, 61),
        tellers(Relation::tellers, Relation::tellers_index, uint64_t{10} * scale, 185),
        branches(Relation::branches, Relation::branches_index, scale, 226),
        account_locks(context.layout, "AccountRow", lock_count(context, accounts, has_writers)),
        teller_locks(context.layout, "TellerRow", lock_count(context, tellers, has_writers)),
        branch_locks(context.layout, "BranchRow", lock_count(context, branches, has_writers)),
        history_pages(context.layout.one<cpu::Atomic<uint32_t>>("HistoryPages")),
        wal(context.layout, context.settings[setting::commit_time]),
        connections(context),
        drivers(context.layout,
                context.first_of(RoleKind::helper) == no_proc ? 0 : context.pace.client_count) {}

  // Enough that two different rows rarely share a lock at the same moment.
  static uint32_t lock_count(const RunContext& context, const PgbenchTable& table, bool needed) {
    const uint64_t most = context.settings.engine() == Engine::checker
                              ? 4
                              : std::min<uint64_t>(1024 * context.pace.client_count, 1 << 18);
    return needed ? static_cast<uint32_t>(std::min(table.row_count(), most)) : 0;
  }

  uint32_t scale;
  PgbenchTable accounts;
  PgbenchTable tellers;
  PgbenchTable branches;
  RowLocks account_locks;
  RowLocks teller_locks;
  RowLocks branch_locks;
  cpu::Atomic<uint32_t>* history_pages;
  WalFlusher wal;
  Connections connections;
  Drivers drivers;
};

// How the CPU time of one script is spread.
struct Timing {
  double step_ns = 0;    // The backend's, for each statement, snapshot and page.
  double driver_ns = 0;  // For each statement.

  Timing(const ScriptCost& cost, double speed, double statements, double other_steps)
      : step_ns(speed * static_cast<double>(cost.backend) / (statements + other_steps)),
        driver_ns(speed * static_cast<double>(cost.driver) / statements) {}
};

class Backend {
 public:
  Backend(const Database& database, BufferUser& user, uint32_t index, double speed)
      : db_(database),
        user_(user),
        client_(user.client),
        index_(index),
        select_timing_(select_only_cost, speed, 1,
                       snapshots_per_statement + database.accounts.depth() + 1),
        tpcb_timing_(tpcb_like_cost, speed, 7, 5 * snapshots_per_statement + tpcb_pages()) {}

  void select_only(uint64_t account) {
    timing_ = &select_timing_;
    begin_query();
    select(db_.accounts, account);
    array().end_transaction(client_, no_xid);
  }

  void tpcb_like(uint64_t account) {
    timing_ = &tpcb_timing_;
    const uint64_t teller = client_.random.below(db_.tellers.row_count());
    const uint64_t branch = client_.random.below(db_.branches.row_count());
    begin_statement();  // BEGIN
    begin_query();
    update(db_.accounts, db_.account_locks, account);
    if (client_.random.draw(Chance::percent(moved_percent))) move_row(db_.accounts, account);
    begin_query();
    select(db_.accounts, account);
    begin_query();
    update(db_.tellers, db_.teller_locks, teller);
    begin_query();
    update(db_.branches, db_.branch_locks, branch);
    begin_query();
    insert_history();

    begin_statement();  // END
    db_.wal.commit(client_);
    array().end_transaction(client_, std::exchange(xid_, no_xid));
    db_.branch_locks.release(client_, branch);
    db_.teller_locks.release(client_, teller);
    db_.account_locks.release(client_, account);
  }

 private:
  const ProcArray& array() const { return db_.connections.array(); }

  double tpcb_pages() const {
    const double depth = db_.accounts.depth();
    return (depth + 2) * (1 + moved_percent / 100) + (depth + 1) + (db_.tellers.depth() + 2) +
           (db_.branches.depth() + 2) + 1;
  }

  // Once the run is over, transactions hurry to their end: a thousand may be queued on one row.
  void work(double steps) {
    if (client_.running()) compute_about(client_, steps * timing_->step_ns);
  }

  void begin_statement() {
    if (client_.running()) db_.drivers.await_statement(client_, index_, timing_->driver_ns);
    work(1);
  }

  void begin_query() {
    begin_statement();
    for (uint32_t taken = 0; taken < snapshots_per_statement; ++taken) {
      array().take_snapshot(client_, snapshot_);
      work(1);
    }
  }

  void use_pinned(BufferId buffer, PageTag tag, Mode mode) {
    user_.lock(buffer, mode);
    user_.verify(buffer, tag);
    work(share_under_lock);
    if (mode == Mode::exclusive) user_.modify(buffer);
    user_.unlock(buffer);
  }

  BufferId use_and_keep(PageTag tag, Mode mode = Mode::shared) {
    const BufferId buffer = user_.read(tag);
    use_pinned(buffer, tag, mode);
    return buffer;
  }

  void use(PageTag tag, Mode mode = Mode::shared) {
    user_.unpin(use_and_keep(tag, mode));
    work(1 - share_under_lock);
  }

  // Each page is let go before the next is read. The heap page stays pinned.
  BufferId find(const PgbenchTable& table, uint64_t row) {
    for (uint32_t level = 0; level < table.depth(); ++level) use(table.index_page(level, row));
    const BufferId buffer = use_and_keep(table.heap_page(row));
    work(1 - share_under_lock);
    return buffer;
  }

  void select(const PgbenchTable& table, uint64_t row) { user_.unpin(find(table, row)); }

  void update(const PgbenchTable& table, const RowLocks& locks, uint64_t row) {
    const BufferId scanned = find(table, row);
    if (xid_ == no_xid) xid_ = array().assign_xid(client_);
    locks.acquire(client_, row);
    use(table.heap_page(row), Mode::exclusive);
    user_.unpin(scanned);
  }

  // The new version goes to the table's end. Indexing it looks at the old one, for uniqueness.
  void move_row(const PgbenchTable& table, uint64_t row) {
    use(table.last_heap_page(), Mode::exclusive);
    const uint32_t leaf = table.depth() - 1;
    for (uint32_t level = 0; level < leaf; ++level) use(table.index_page(level, row));
    use(table.index_page(leaf, row), Mode::exclusive);
    use(table.heap_page(row));
  }

  // Each backend fills a page of its own.
  void insert_history() {
    if (history_rows_++ % history_rows_per_page == 0)
      history_page_ = db_.history_pages->fetch_add(1);
    use(page_tag(Relation::history, history_page_), Mode::exclusive);
  }

  const Database& db_;
  BufferUser& user_;
  Client& client_;
  uint32_t index_;
  Timing select_timing_;
  Timing tpcb_timing_;
  const Timing* timing_ = nullptr;
  Snapshot snapshot_;
  Xid xid_ = no_xid;
  uint64_t history_rows_ = 0;
  uint32_t history_page_ = 0;
};

class PgbenchWorkload : public PoolWorkload {
 public:
  explicit PgbenchWorkload(const RunContext& context)
      : PoolWorkload(context),
        writes_(Chance::percent(settings_[setting::writes])),
        db_(context, !writes_.never()),
        pace_(context.pace.without_think()),
        speed_(static_cast<double>(context.pace.think) /
               static_cast<double>(script_cost(settings_).backend)),
        accesses_each_(context.layout.catalog().derived({"accesses_per_transaction"})),
        snapshots_each_(context.layout.catalog().derived({"snapshots_per_transaction"})) {}

  void run(Client& client, const Process& process) const override {
    if (process.role.kind == RoleKind::helper) return db_.drivers.drive(client, process.index);
    BufferUser user(pool_, client, io_times_);
    prepare(user, process);
    Backend backend(db_, user, process.index, speed_);
    PagePattern accounts(settings_, db_.accounts.row_count(), process.index, pace_.client_count);
    db_.connections.connect(client);
    for (Pacer pacer(client, pace_, process.index); pacer.next();) {
      const uint64_t account = accounts.next(client.random);
      if (client.random.draw(writes_)) {
        backend.tpcb_like(account);
      } else {
        backend.select_only(account);
      }
    }
    db_.drivers.hang_up(process.index);
    db_.connections.disconnect(client);
  }

  void check_at_rest(Violations& violations) const override {
    for (const RowLocks* rows : {&db_.account_locks, &db_.teller_locks, &db_.branch_locks}) {
      if (rows->total_at_rest() == db_.wal.commits_at_rest()) continue;
      violations.push_back(
          {"lost-update", fmt::format("a table's balances add up to {} after {} commits",
                                      rows->total_at_rest(), db_.wal.commits_at_rest())});
    }
  }

  void summarise(const Summary& summary) const override {
    PoolWorkload::summarise(summary);
    const auto transactions = static_cast<double>(summary.trial.ops);
    const double accesses = summary[pool_.statistics.hits] + summary[pool_.statistics.misses];
    summary.set_quotient(accesses_each_, accesses, transactions);
    summary.set_quotient(snapshots_each_, summary[db_.connections.array().snapshots()],
                         transactions);
  }

 private:
  // Only the accounts are large enough to matter; the other tables are read in within moments.
  std::vector<Resident> warm_contents() const override {
    const PgbenchTable& table = db_.accounts;
    if (table.page_count() <= pool_.size()) {
      std::vector<Resident> residents;
      table.for_each_page([&](PageTag tag) { residents.push_back({tag, usage_count_max, false}); });
      return residents;
    }
    Random random(settings_.point_seed());
    PagePattern accounts(settings_, table.row_count());
    return settle([&](std::vector<PageRequest>& requests) {
      const uint64_t row = accounts.next(random);
      const bool writes = random.draw(writes_);
      for (int visit = 0; visit < (writes ? 2 : 1); ++visit) {
        for (uint32_t level = 0; level < table.depth(); ++level) {
          requests.push_back({table.index_page(level, row)});
        }
        requests.push_back({table.heap_page(row), writes});
      }
    });
  }

  Chance writes_;
  Database db_;
  Pace pace_;
  double speed_;  // Of `think` to the real server's CPU time.
  DerivedId accesses_each_;
  DerivedId snapshots_each_;
};

}  // namespace

std::unique_ptr<Workload> make_pgbench_workload(const RunContext& context) {
  return make_workload<PgbenchWorkload>(context);
}

}  // namespace shmlab
