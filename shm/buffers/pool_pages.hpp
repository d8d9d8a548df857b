#pragma once

#include "config/settings/settings.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {

// PostgreSQL sizes its other caches by the pool. A workload without one gets the default's sizes.
inline uint32_t pool_pages(const Settings& settings) {
  if (settings.has(setting::buffers)) return settings[setting::buffers];
  return PagesSetting::read(parse_value(setting::buffers, setting::buffers.fallback));
}

}  // namespace shmlab
