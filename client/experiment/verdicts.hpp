// What the comparison of two points says.
#pragma once

#include "client/experiment/quantity.hpp"

namespace shmlab {

Quantity ranking_quantity(const Result& result, const Point& point);

// Whether the two points' trials ran in the same rounds.
bool are_interleaved(const Point& point, const Point& other);

// The quantity must have a better direction.
Judgement judge(const Quantity& quantity, const Point& point, const Point& baseline,
                bool interleaved);

// Sets `verdicts`. A point that failed is neither judged nor judged against.
void add_verdicts(Result& result);

}  // namespace shmlab
