// Limits that belong to no one setting. The settings reference lists them.
#pragma once

#include <cstddef>

#include "config/base/units.hpp"

namespace shmlab {

constexpr size_t points_max = 100'000;
constexpr size_t toml_bytes_max = 4 * megabyte;
constexpr size_t result_bytes_max = 2 * gigabyte;

}  // namespace shmlab
