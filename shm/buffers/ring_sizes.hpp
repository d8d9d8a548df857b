// How many buffers each kind of ring asks for, which has changed with the releases.
#pragma once

#include "config/settings/settings.hpp"
#include "shm/buffers/ring.hpp"

namespace shmlab {

extern const Module ring_module;

uint32_t ring_size_wanted(const Settings& settings, BufferRing::Kind kind);

}  // namespace shmlab
