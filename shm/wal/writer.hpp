#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

// The WAL writer: it flushes asynchronous commits, and makes buffers ready for the inserters.
void run_wal_writer(const Segment& segment, Client& client, const Process& process);

}  // namespace shmlab
