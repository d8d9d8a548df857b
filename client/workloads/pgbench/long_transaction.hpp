#pragma once

#include "client/workloads/pgbench/database.hpp"

namespace shmlab {

// The life of a backend that is idle in a transaction, with its XID and savepoints, for the whole
// run. It began `age` XIDs ago, since no trial is long enough to use up so many.
void hold_long_transaction(const Database& database, Client& client, uint32_t age);

}  // namespace shmlab
