// Numbers as people read them: three significant figures, with a unit.
#pragma once

#include <string>
#include <vector>

#include "config/wire/metric.hpp"

namespace shmlab {

std::string three_figures(double value);  // With no unit.
std::string show_number(double value);    // 0.123, 12.3, 1.23k, 123M; whole numbers stay whole.
std::string show_time(double nanoseconds);
std::string show_size(double bytes);
std::string show_percent(double share);           // Of 1.
std::string show_ratio(double ratio);             // 1.54x
std::string show_range(double low, double high);  // Of a ratio: 1.52-1.57
std::string show_bar(double share);               // Of 1.

std::string counted(uint64_t count, std::string_view noun);  // "1 client", "2 clients"
std::string listed(const std::vector<std::string>& words);   // "a, b and c"
std::string capitalised(std::string text);

std::string show_in(Unit unit, double value);

}  // namespace shmlab
