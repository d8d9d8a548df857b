#include "client/workloads/pgbench/long_transaction.hpp"

namespace shmlab {
namespace {

// Leaves pg_subtrans's cache as lookups over all of the past would have.
void warm_parents(const Parents& parents, WalUser& wal, PastXids past) {
  constexpr uint32_t step = 1024;  // Less than a page.
  for (uint32_t since = past.count; since > 0; since -= std::min(since, step)) {
    if (const Xid xid = past.last - since + 1; xid >= first_xid) parents.parent_of(wal, xid);
  }
}

}  // namespace

void hold_long_transaction(const Database& database, Client& client, uint32_t age) {
  database.connections.connect(client);
  Transaction transaction(database.segment, client, 0);
  transaction.begin();
  transaction.xid_for_writing();
  for (uint32_t made = 0; made < database.savepoint_count; ++made) {
    transaction.begin_savepoint();
    transaction.xid_for_writing();
    transaction.release_savepoint();
  }
  *database.past_xids = {database.connections.array().skip_xids(client, age), age};
  warm_parents(database.segment.part<Slrus>().parents, transaction.wal, *database.past_xids);

  client.start();
  client.sleep_until(cpu::forever);
  client.finish_work();
  transaction.end(Ending::commit);
  database.connections.disconnect(client);
}

}  // namespace shmlab
