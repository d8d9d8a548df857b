// WRONG: the lock-free freelist without its version, which has the ABA fault that Robert Haas
// pointed out in 2014. The list is X, Y. A reads both. B pops X and Y, and pushes X. A's swap
// succeeds, and makes Y the head although it is in use.
#pragma once

#include "shm/buffers/freelist/lock_free.hpp"

namespace shmlab {

using UntaggedFreelist = CasFreelist<0>;

}  // namespace shmlab
