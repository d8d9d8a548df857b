// What the comparison of two points says.
#pragma once

#include "client/experiment/quantity.hpp"

namespace shmlab {

Quantity ranking_quantity(const Result& result, const Point& point);

// A point that was offered more work than it did has not bought its low cost fairly.
bool fell_behind(const Point& point);

// Both points must have the quantity, and it must have a better direction.
Judgement judge(const Quantity& quantity, const Point& point, const Point& baseline);
// The same for one point at two times. The model's error is the same in both, so only noise counts.
Judgement judge_change(const Quantity& quantity, const Point& point, const Point& old);

// Sets `verdicts`. A point that failed or is unfit is neither judged nor judged against.
void add_verdicts(Result& result);

}  // namespace shmlab
