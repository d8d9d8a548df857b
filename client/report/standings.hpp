// How a group's points stand against each other, for its table and its words.
#pragma once

#include "client/report/comparison.hpp"

namespace shmlab {

const Row* baseline_of(const Group& group);  // Null if none of its points was judged.

// The baseline and the judged points, best first.
std::vector<const Row*> ranked(const Group& group);

}  // namespace shmlab
