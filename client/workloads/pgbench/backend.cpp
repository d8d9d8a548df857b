#include "client/workloads/pgbench/backend.hpp"

#include <utility>

namespace shmlab {
namespace {

constexpr uint32_t snapshots_per_statement = 2;  // At Bind, and as the portal starts.
constexpr uint32_t history_rows_per_page = 157;
// Of account updates, those that find no room in their page and so must be indexed again. On a
// real server that is the first update of each page, so this holds after three updates a page.
constexpr double moved_percent = 5;
constexpr double share_under_lock = 0.125;  // Of a step's CPU time: the search within a page.
constexpr double recheck_steps = 3;  // An estimate: it starts and runs the plan a second time.

// Measured on PostgreSQL 15.18.
namespace record_bytes {
constexpr uint32_t update_in_page = 72;
constexpr uint32_t update_to_another_page = 171;
constexpr uint32_t index_insert = 64;
constexpr uint32_t history_insert = 79;
constexpr uint32_t prune = 56;
constexpr uint32_t hint = 49;  // An estimate, without the page's image.
}  // namespace record_bytes

// A table's further indexes have consecutive numbers, as if they had been made one after another.
RelationId further_relation(Relation table, uint32_t position, uint32_t count) {
  return static_cast<RelationId>(Relation::first_input) + static_cast<RelationId>(table) * count +
         position;
}

}  // namespace

class Backend::UsedPage final : public RowPage {
 public:
  UsedPage(Backend& backend, PageTag tag)
      : backend_(backend), user_(backend.user_), tag_(tag), buffer_(user_.read(tag)) {}

  void lock(Mode mode) override { backend_.lock_page(buffer_, tag_, mode); }
  void unlock() override { user_.unlock(buffer_); }
  void mark_dirty() override { user_.modify(buffer_); }
  void revisit() override { user_.unpin(user_.read(tag_)); }
  void recheck_row() override { backend_.work(recheck_steps); }

  PageTag tag() const { return tag_; }
  bool try_lock() const {
    return user_.descriptors.content_lock(buffer_).try_acquire(user_.client, Mode::exclusive);
  }

  void let_go() {
    user_.unpin(buffer_);
    backend_.work(1 - share_under_lock);
  }

 private:
  Backend& backend_;
  BufferUser& user_;
  PageTag tag_;
  BufferId buffer_;
};

Backend::Backend(const Database& database, BufferUser& user, const Process& process, double speed)
    : db_(database),
      user_(user),
      client_(user.client),
      transaction_(database.segment, client_, database.commits.sync_time()),
      index_(process.index),
      relation_ns_(speed * relation_cost),
      select_timing_(select_only_cost, speed, 1,
                     snapshots_per_statement + db_.accounts.depth() + 1),
      tpcb_timing_(tpcb_like_cost, speed, 7, 5 * snapshots_per_statement + tpcb_steps()),
      savepoint_timing_(savepoint_cost, speed, 1,
                        snapshots_per_statement + account_update_steps()) {
  if (db_.accounts.rows.has_writers()) db_.commits.prepare(transaction_.wal, process);
}

void Backend::select_only(uint64_t account) {
  timing_ = &select_timing_;
  begin_statement();
  transaction_.begin();
  select(db_.accounts, account);
  drop_snapshot();
  transaction_.end(Ending::commit);
}

void Backend::tpcb_like(std::span<uint64_t> accounts) {
  const uint64_t teller = client_.random.below(db_.tellers.row_count());
  const uint64_t branch = client_.random.below(db_.branches.row_count());
  // In one order for all, as an application must that is not to deadlock.
  std::ranges::sort(accounts, {},
                    [&](uint64_t row) { return std::pair(db_.accounts.rows.rank_of(row), row); });
  timing_ = &tpcb_timing_;
  begin_statement();  // BEGIN
  transaction_.begin();

  timing_ = &savepoint_timing_;
  for (const uint64_t account : accounts.first(accounts.size() - 1)) {
    begin_statement();
    transaction_.begin_savepoint();
    update_account(account);
    transaction_.release_savepoint();
  }

  timing_ = &tpcb_timing_;
  begin_statement();
  update_account(accounts.back());
  begin_statement();
  select(db_.accounts, accounts.back());
  begin_statement();
  update_hot_row(db_.tellers, teller);
  begin_statement();
  update_hot_row(db_.branches, branch);
  begin_statement();
  insert_history();
  begin_statement();  // END
  transaction_.end(db_.commits.next_is_synchronous(client_) ? Ending::commit
                                                            : Ending::commit_asynchronously);
}

// In steps of work: the search, the update itself, and its two further holds of the page's lock.
double Backend::update_steps(const IndexedTable& table) {
  return (table.is_scanned() ? table.heap_page_count() : table.depth() + 1) + 1 +
         2 * share_under_lock;
}

// An account is either pruned for, or moved.
double Backend::account_update_steps() const {
  return update_steps(db_.accounts) + std::lerp(1, db_.accounts.depth() + 2, moved_percent / 100);
}

double Backend::tpcb_steps() const {
  return account_update_steps() + (db_.accounts.depth() + 1) + update_steps(db_.tellers) +
         update_steps(db_.branches) + 1;
}

// Once the run is over, transactions hurry to their end: a thousand may be queued on one row.
void Backend::work(double steps) {
  if (client_.running()) compute_about(client_, steps * timing_->step_ns);
}

void Backend::begin_statement() {
  if (client_.running()) db_.drivers.await_statement(client_, index_, timing_->driver_ns);
  work(1);
}

// Up to the start of execution. A SELECT's snapshot lasts until here, with its portal.
void Backend::bind(Relation table, std::optional<Relation> index, LockMode mode) {
  drop_snapshot();
  transaction_.take_snapshot();
  transaction_.locks.lock_relation(static_cast<RelationId>(table), mode);
  const uint32_t further_count = db_.relation_count - 2;
  for (uint32_t position = 0; position < further_count; ++position) {
    transaction_.locks.lock_relation(further_relation(table, position, further_count), mode);
    if (client_.running()) compute_about(client_, relation_ns_);
  }
  work(1);
  transaction_.drop_snapshot();
  transaction_.take_snapshot();
  has_snapshot_ = true;
  if (index) transaction_.locks.lock_relation(static_cast<RelationId>(*index), mode);
  work(1);
}

void Backend::drop_snapshot() {
  if (std::exchange(has_snapshot_, false)) transaction_.drop_snapshot();
}

void Backend::lock_page(BufferId buffer, PageTag tag, Mode mode) {
  user_.lock(buffer, mode);
  user_.verify(buffer, tag);
  work(share_under_lock);
}

void Backend::look_at(PageTag tag) {
  UsedPage page(*this, tag);
  page.glance(Mode::shared);
  page.let_go();
}

void Backend::change(PageTag tag, uint32_t bytes) {
  UsedPage page(*this, tag);
  page.lock(Mode::exclusive);
  page.mark_dirty();
  transaction_.wal.insert(bytes);
  page.unlock();
  page.let_go();
}

// Each page is let go before the next is read.
void Backend::descend(const IndexedTable& table, uint64_t row) {
  for (uint32_t level = 0; level < table.depth(); ++level) look_at(table.index_page(level, row));
}

Rows::Version Backend::read_row(UsedPage& page, const IndexedTable& table, uint64_t row) {
  page.lock(Mode::shared);
  const Rows::Version version = table.rows.visible_version(transaction_, row, *db_.past_xids);
  page.unlock();
  return version;
}

void Backend::select(const IndexedTable& table, uint64_t row) {
  bind(table.heap(), table.index(), LockMode::access_share);
  descend(table, std::min(row, table.row_count() - 1));
  if (row >= table.row_count()) return;
  UsedPage page(*this, table.heap_page(row));
  read_row(page, table, row);
  page.let_go();
}

// The new version takes the room of the one that the page's last update left dead. If there is
// none, the row is locked where it is, and moves.
void Backend::update_account(uint64_t account) {
  const IndexedTable& table = db_.accounts;
  const bool moves = client_.random.draw(Chance::percent(moved_percent));
  bind(table.heap(), table.index(), LockMode::row_exclusive);
  descend(table, account);
  UsedPage page(*this, table.heap_page(account));
  const Xid last_writer = take_earlier_writer();
  if (!moves) prune(page, last_writer);
  replace_row(page, table, account, read_row(page, table, account),
              moves ? Rows::lock_record_bytes : record_bytes::update_in_page);
  page.let_go();
  if (moves) move_row(table, account);
  writers_.push_back(transaction_.xid_for_writing());
  drop_snapshot();
}

void Backend::update_hot_row(const IndexedTable& table, uint64_t row) {
  if (table.is_scanned()) return scan_and_update(table, row);
  bind(table.heap(), table.index(), LockMode::row_exclusive);
  descend(table, row);
  UsedPage page(*this, table.heap_page(row));
  replace_row(page, table, row, read_row(page, table, row), record_bytes::update_in_page);
  page.let_go();
  drop_snapshot();
}

// It tests all versions on a page, oldest first, and updates its own before it goes on to the next
// page. The index is locked only in case it needs an entry, and is unlocked as the statement ends.
void Backend::scan_and_update(const IndexedTable& table, uint64_t row) {
  bind(table.heap(), table.index(), LockMode::row_exclusive);
  for (uint32_t block = 0; block < table.heap_page_count(); ++block) {
    UsedPage page(*this, page_tag(table.heap(), block));
    std::optional<Rows::Version> found;
    page.lock(Mode::shared);
    const uint64_t first = table.rows_before(block);
    const uint64_t end = table.rows_before(block + 1);
    for (uint64_t each = first; each < end; ++each)
      table.rows.test_replaced_version(transaction_, each);
    for (uint64_t each = first; each < end; ++each) {
      const Rows::Version version = table.rows.visible_version(transaction_, each, *db_.past_xids);
      if (each == row) found = version;
    }
    page.unlock();
    if (found) replace_row(page, table, row, *found, record_bytes::update_in_page);
    page.let_go();
  }
  transaction_.locks.unlock_relation(static_cast<RelationId>(table.index()),
                                     LockMode::row_exclusive);
  drop_snapshot();
}

void Backend::replace_row(UsedPage& page, const IndexedTable& table, uint64_t row,
                          Rows::Version version, uint32_t bytes) {
  page.fetch_row();
  page.revisit();
  table.rows.update(transaction_, page, row, version, bytes);
  work(1);
}

// An own XID stands in for that of a page's last writer. It is three transactions old, since a
// later one may be the last that was looked up, for a hot row, and would cost nothing.
Xid Backend::take_earlier_writer() {
  if (writers_.size() < size_t{3} * (1 + db_.savepoint_count)) return no_xid;
  const Xid writer = writers_.front();
  writers_.pop_front();
  return writer;
}

// It must ask whether the dead version's writer committed, and hints that.
void Backend::prune(UsedPage& page, Xid last_writer) {
  if (!page.try_lock()) return;
  if (last_writer != no_xid) transaction_.fate_of(last_writer);
  if (db_.is_logged.size() > 0) {
    cpu::Observed<bool>& is_logged = db_.is_logged[block_of(page.tag()) % db_.is_logged.size()];
    if (!is_logged.get()) transaction_.wal.insert(record_bytes::hint);
    is_logged.set(true);
  }
  page.mark_dirty();
  work(1);
  transaction_.wal.insert(record_bytes::prune);
  page.unlock();
}

// Indexing the new version looks at the old one, for uniqueness.
void Backend::move_row(const IndexedTable& table, uint64_t row) {
  change(table.heap_page_with_room(index_), record_bytes::update_to_another_page);
  const uint32_t leaf = table.depth() - 1;
  for (uint32_t level = 0; level < leaf; ++level) look_at(table.index_page(level, row));
  change(table.index_page(leaf, row), record_bytes::index_insert);
  look_at(table.heap_page(row));
}

// Each backend fills a page of its own.
void Backend::insert_history() {
  bind(Relation::history, std::nullopt, LockMode::row_exclusive);
  if (history_rows_++ % history_rows_per_page == 0) history_page_ = db_.history_pages->fetch_add(1);
  change(page_tag(Relation::history, history_page_), record_bytes::history_insert);
  drop_snapshot();
}

}  // namespace shmlab
