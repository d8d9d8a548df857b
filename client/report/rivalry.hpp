// How the alternatives fared against the first, over all levels.
#pragma once

#include "client/report/grid.hpp"

namespace shmlab {

// There must be several, and a better direction. It begins in lower case.
std::string rivalry_in_words(const Grid& grid);

}  // namespace shmlab
