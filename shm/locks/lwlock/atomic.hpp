// The LWLock of PostgreSQL 14 to 18: the protocol just as it is written.
#pragma once

#include "shm/locks/lwlock/atomic_protocol.hpp"

namespace shmlab {

struct AtomicLwLock : AtomicProtocol<AtomicLwLock> {};

}  // namespace shmlab
