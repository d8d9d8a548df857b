// A row's lock is its writer's XID. The tuple lock orders the waiters for one version only. Once
// that has been replaced they follow the chain without it, all wake at each commit, and race.
#include "shm/xact/rows.hpp"

#include <cmath>
#include <utility>

namespace shmlab {
namespace {

constexpr Xid frozen_xid = 2;  // Visible to all.

}  // namespace

Rows::Rows(Layout& layout, std::string_view name, Id id, uint64_t row_count, uint32_t header_count)
    : name_(name),
      id_(id.first_client << 8 | id.table),
      row_count_(row_count),
      headers_(layout.array<cpu::Atomic<uint64_t>>(name, header_count)),
      rechecks_(layout.catalog().counter(
          {.name = "row_rechecks", .better = Better::less, .shows_progress = false})) {}

Rows::Version Rows::visible_version(Transaction& transaction, uint64_t row, PastXids past) const {
  const Header header = has_writers() ? read(row) : Header{};
  const Xid writer = header.writer == no_xid ? past_writer(row, past) : header.writer;
  if (writer < first_xid || transaction.is_own(writer)) return header.version;
  // Even a hinted writer may have committed after the snapshot was taken.
  if (transaction.snapshot_has_running(writer)) return header.version - 1;
  return settle(transaction, row, header);
}

void Rows::test_replaced_version(Transaction& transaction, uint64_t row) const {
  const Header header = read(row);
  if (header.is_settled() || transaction.is_own(header.writer)) return;
  if (!transaction.snapshot_has_running(header.writer)) transaction.fate_of(header.writer);
}

void Rows::update(Transaction& transaction, RowPage& page, uint64_t row, Version version,
                  uint32_t record_bytes) const {
  if (claim(transaction, page, row, version, Purpose::update, record_bytes)) return;
  // It locks the newest version, evaluates its conditions on that, and only then updates. Even so,
  // it first tries the version that it had.
  page.revisit();
  while (!claim(transaction, page, row, version, Purpose::lock, lock_record_bytes)) {
    page.glance(Mode::exclusive);  // A failed attempt takes the lock anew, to find the successor.
    transaction.client.count(rechecks_);
    version = follow_chain(transaction, page, row, version + 1);
    page.revisit();
  }
  page.recheck_row();
  page.fetch_row();
  page.revisit();
  page.lock(Mode::exclusive);
  const Header locked = read(row);
  const Xid own = transaction.xid_for_writing();
  const bool replaced = locked.writer == own && replace(row, locked, {own, locked.version, 0, 0});
  ensure(replaced, "a row was changed while another transaction had it locked");
  page.mark_dirty();
  transaction.wal.insert(record_bytes);
  page.unlock();
}

// Replaces the version, and gives false if a committed transaction already has.
bool Rows::claim(Transaction& transaction, RowPage& page, uint64_t row, Version version,
                 Purpose purpose, uint32_t record_bytes) const {
  const Xid own = transaction.xid_for_writing();
  const LockTag tuple = {LockTag::Kind::tuple, id_, rank_of(row), version % Header::versions};
  bool has_tuple_lock = false;
  bool claimed = false;
  page.lock(Mode::exclusive);
  while (!claimed) {
    const Header header = read(row);
    if (header.is(version)) {
      claimed = replace(row, header, {own, header.version + 1U, 0, purpose == Purpose::lock});
      continue;
    }
    if (!header.is(version + 1) || header.is_settled()) break;
    if (transaction.is_in_progress(header.writer)) {
      page.unlock();  // The writer may need the page again before it ends.
      if (!std::exchange(has_tuple_lock, true)) transaction.locks.lock(tuple, LockMode::exclusive);
      transaction.wait_for(header.writer);
      page.lock(Mode::exclusive);
    } else if (header.is(settle(transaction, row, header))) {
      break;
    }
  }
  if (claimed) {
    page.mark_dirty();
    transaction.wal.insert(record_bytes);
  }
  page.unlock();
  if (has_tuple_lock) transaction.locks.unlock(tuple, LockMode::exclusive);
  return claimed;
}

// From a committed version to the newest. Each one on the way is fetched, and again after a wait.
Rows::Version Rows::follow_chain(Transaction& transaction, RowPage& page, uint64_t row,
                                 Version version) const {
  while (true) {
    page.revisit();
    page.lock(Mode::shared);
    const Header header = read(row);
    const bool is_in_doubt = header.is(version + 1) && !header.is_settled();
    if (is_in_doubt && transaction.is_in_progress(header.writer)) {
      page.unlock();
      if (header.only_locked != 0) return version;  // So it will queue for the tuple lock.
      transaction.wait_for(header.writer);
      continue;
    }
    const bool is_newest =
        is_in_doubt ? !header.is(settle(transaction, row, header)) : header.is(version);
    page.unlock();
    if (is_newest) return version;
    ++version;
  }
}

// The writer has ended. Sets its hint, or takes its version away, and returns the one that stands.
Rows::Version Rows::settle(Transaction& transaction, uint64_t row, Header seen) const {
  if (seen.is_settled()) return seen.version;
  const Transaction::Fate fate = transaction.fate_of(seen.writer);
  const Header settled = fate.committed ? Header{seen.writer, seen.version, 1, 0}
                                        : Header{frozen_xid, seen.version - 1U, 1, 0};
  if (fate.may_be_hinted || !fate.committed) replace(row, seen, settled);  // Or another has.
  return settled.version;
}

// Each past XID updated one row at random, so the XIDs since a row's last are exponentially many.
Xid Rows::past_writer(uint64_t row, PastXids past) const {
  if (past.count == 0) return no_xid;
  const double since =
      -std::log1p(-Random(row, row_count_).unit()) * static_cast<double>(row_count_);
  return since < past.count ? past.last - static_cast<Xid>(since) : no_xid;
}

Rows::Header Rows::read(uint64_t row) const {
  return std::bit_cast<Header>(headers_[rank_of(row)].load());
}

bool Rows::replace(uint64_t row, Header seen, Header wanted) const {
  auto expected = std::bit_cast<uint64_t>(seen);
  return headers_[rank_of(row)].compare_exchange(expected, std::bit_cast<uint64_t>(wanted));
}

void Rows::check_at_rest(uint64_t updates, Violations& violations) const {
  uint64_t total = 0;
  for (const cpu::Atomic<uint64_t>& header : headers_)
    total += std::bit_cast<Header>(header.peek()).version;
  if (total % Header::versions == updates % Header::versions) return;
  violations.push_back({"lost-update", fmt::format("{} has {} new versions after {} updates", name_,
                                                   total, updates)});
}

}  // namespace shmlab
