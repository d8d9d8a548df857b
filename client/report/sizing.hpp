// The answer to a comparison that sizes a pool: misses, in place of speed.
#pragma once

#include "client/report/grid.hpp"

namespace shmlab {

bool sizes_a_pool(const Comparison& comparison);
bool has_sizing_answer(const Comparison& comparison);  // Its file is one that can.

void add_misses(Document& document, const Grid& grid, bool row_for_each_point);
void add_sizing_words(Document& document, const Comparison& comparison);  // After the headline.
std::string sizing_headline(const Comparison& comparison);

double buffers_of(const Point& point);
std::string show_pool(double buffers);  // As shared_buffers would be set.

}  // namespace shmlab
