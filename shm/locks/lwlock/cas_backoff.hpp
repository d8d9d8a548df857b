// The 2013 patch with the first item of its to-do list: the spinlock's back-off when a CAS finds
// the mutex set.
#pragma once

#include "shm/locks/backoff.hpp"
#include "shm/locks/lwlock/cas.hpp"

namespace shmlab {

using CasBackoffLwLock = CasLwLockWith<Backoff>;

}  // namespace shmlab
