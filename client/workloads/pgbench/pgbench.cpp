// The processes of a pgbench run, its first contents and its results.
#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/common/tally.hpp"
#include "client/workloads/pgbench/backend.hpp"
#include "client/workloads/pgbench/long_transaction.hpp"
#include "client/workloads/pool/pool_workload.hpp"
#include "client/workloads/pool/warm_pool.hpp"

namespace shmlab {
namespace {

class PgbenchWorkload : public PoolWorkload {
 public:
  explicit PgbenchWorkload(const RunContext& context)
      : PoolWorkload(context),
        writes_(Chance::percent(settings_[setting::writes])),
        absent_(Chance::percent(settings_[setting::absent])),
        db_(context),
        commits_(context.layout, "Commits"),
        pace_(context.pace.without_think()),
        speed_(static_cast<double>(context.pace.think) /
               static_cast<double>(backend_cost(settings_))),
        accesses_each_(context.layout.catalog().derived({"accesses_per_transaction"})),
        snapshots_each_(context.layout.catalog().derived({"snapshots_per_transaction"})) {}

  void initialise() override {
    PoolWorkload::initialise();
    db_.commits.initialise();
  }

  void run(Client& client, const Process& process) const override {
    if (process.role.name == driver_role) return db_.drivers.drive(client, process.index);
    if (process.role.name == long_transaction_role) {
      return hold_long_transaction(db_, client, settings_[setting::long_transaction_age]);
    }
    BufferUser user(pool_, client, io_times_);
    prepare(user, process);
    Backend backend(db_, user, process, speed_);
    PagePattern accounts(settings_, db_.accounts.row_count(), process.index, pace_.client_count);
    std::vector<uint64_t> to_update(1 + db_.savepoint_count);
    uint64_t commits = 0;
    db_.connections.connect(client);
    for (Pacer pacer(client, pace_, process.index); pacer.next();) {
      if (client.random.draw(writes_)) {
        for (uint64_t& account : to_update) account = accounts.next(client.random);
        backend.tpcb_like(to_update);
        ++commits;
      } else if (client.random.draw(absent_)) {
        backend.select_only(db_.accounts.row_count());
      } else {
        backend.select_only(accounts.next(client.random));
      }
    }
    db_.drivers.hang_up(process.index);
    commits_.add(client, commits);
    db_.connections.disconnect(client);
  }

  void check_at_rest(Violations& violations) const override {
    db_.accounts.rows.check_at_rest(commits_.at_rest() * (1 + db_.savepoint_count), violations);
    db_.tellers.rows.check_at_rest(commits_.at_rest(), violations);
    db_.branches.rows.check_at_rest(commits_.at_rest(), violations);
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
  std::string name_of(PageTag page) const override {
    if (relation_of(page) == Relation::history)
      return fmt::format("block {} of history", block_of(page));
    return db_.accounts.name_of(page, "accounts") + db_.tellers.name_of(page, "tellers") +
           db_.branches.name_of(page, "branches");
  }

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
      if (!writes && random.draw(absent_)) {
        for (uint32_t level = 0; level < table.depth(); ++level) {
          requests.push_back({table.index_page(level, table.row_count() - 1)});
        }
        return;
      }
      for (int visit = 0; visit < (writes ? 2 : 1); ++visit) {
        for (uint32_t level = 0; level < table.depth(); ++level) {
          requests.push_back({table.index_page(level, row)});
        }
        requests.push_back({table.heap_page(row), writes});
      }
    });
  }

  Chance writes_;
  Chance absent_;
  Database db_;
  Tally commits_;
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
