// What the backends of a run share.
#pragma once

#include "client/workloads/common/commits.hpp"
#include "client/workloads/common/connections.hpp"
#include "client/workloads/pgbench/drivers.hpp"
#include "client/workloads/pgbench/spec.hpp"
#include "client/workloads/pgbench/table.hpp"
#include "shm/xact/rows.hpp"

namespace shmlab {

struct IndexedTable : PgbenchTable {
  IndexedTable(const RunContext& context, std::string_view name, const PgbenchTable& pages)
      : PgbenchTable(pages),
        rows(context.layout, name,
             {context.first_of(RoleKind::client), static_cast<uint8_t>(heap())}, row_count(),
             static_cast<uint32_t>(std::min(row_count(), headers_wanted(context)))) {}

  Rows rows;

 private:
  // Enough that a transaction rarely meets another at a row that is not really the same.
  static uint64_t headers_wanted(const RunContext& context) {
    if (context.settings[setting::writes] == 0) return 0;
    if (context.settings.engine() == Engine::checker) return 4;
    const uint64_t rows_each = 1 + context.settings[setting::savepoints];
    return std::min<uint64_t>(1024 * rows_each * rows_each * context.pace.client_count,
                              rows_each > 1 ? 1 << 22 : 1 << 18);
  }
};

struct Database {
  explicit Database(const RunContext& context)
      : segment(context.segment),
        scale(context.settings[setting::scale]),
        relation_count(context.settings[setting::relations]),
        savepoint_count(context.settings[setting::savepoints]),
        accounts(context, "AccountRow",
                 {Relation::accounts, Relation::accounts_index, uint64_t{100'000} * scale, 61}),
        tellers(context, "TellerRow",
                {Relation::tellers, Relation::tellers_index, uint64_t{10} * scale, 185,
                 bloated_pages(context, 6)}),
        branches(
            context, "BranchRow",
            {Relation::branches, Relation::branches_index, scale, 226, bloated_pages(context, 3)}),
        is_logged(context.layout.array<cpu::Observed<bool>>(
            "AccountPageLogged", logged_flags_wanted(context), Paging::sparse)),
        history_pages(context.layout.one<cpu::Atomic<uint32_t>>("HistoryPages")),
        past_xids(context.layout.one<PastXids>("PastXids")),
        commits(context),
        connections(context),
        drivers(context) {}

  const Segment& segment;
  uint32_t scale;
  uint32_t relation_count;
  uint32_t savepoint_count;
  IndexedTable accounts;
  IndexedTable tellers;
  IndexedTable branches;
  // With checksums, whether an account page has been logged since the checkpoint at the run's
  // start. The real one is its LSN, which costs no access of its own.
  Array<cpu::Observed<bool>> is_logged;
  cpu::Atomic<uint32_t>* history_pages;
  PastXids* past_xids;  // Set before the run starts.
  Commits commits;
  Connections connections;
  Drivers drivers;

 private:
  // A page that others have pinned cannot be pruned, so hot rows overflow into new ones. After
  // 50,000 transactions at scale 10, real branches had 1 to 3 pages with 8 clients, and a page for
  // each of 32 clients. Tellers had about half as many.
  static uint32_t bloated_pages(const RunContext& context, uint32_t clients_per_page) {
    return (context.pace.client_count - 1) / clients_per_page + 1;
  }
  uint32_t logged_flags_wanted(const RunContext& context) const {
    const bool wanted = context.settings[setting::checksums] && accounts.rows.has_writers();
    return wanted ? std::min(accounts.heap_page_count(), 1U << 24) : 0;
  }
};

}  // namespace shmlab
