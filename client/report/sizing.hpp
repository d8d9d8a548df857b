// The answer to a comparison that sizes a pool: misses, in place of speed.
#pragma once

#include "client/report/comparison.hpp"

namespace shmlab {

bool sizes_a_pool(const Comparison& comparison);
bool has_sizing_answer(const Comparison& comparison);  // Its file is one that can.

void add_miss_table(Document& document, const Comparison& comparison);
void add_sizing_words(Document& document, const Comparison& comparison);
std::string sizing_headline(const Comparison& comparison);

double buffers_of(const Point& point);
std::string show_pool(double buffers);  // As shared_buffers would be set.

}  // namespace shmlab
