// A benchmark is a Catch2 test case that measures something and states its target.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace shmlab::bench {

// A median with its 95% interval, or a single figure.
struct Figure {
  Figure(double single) : median(single), low(single), high(single) {}
  Figure(std::vector<double> samples);

  double median;
  double low;
  double high;
};

// Each prints one row. A miss fails the case, and so `./dev bench`.
void at_least(std::string_view what, const Figure& figure, double target, std::string_view unit);
void at_most(std::string_view what, const Figure& figure, double target, std::string_view unit);
void show(std::string_view what, const Figure& figure, std::string_view unit);

Figure repeated(int rounds, const std::function<double()>& measure);
// ours() / theirs(), from adjacent runs in alternating order, so that drift falls on both alike.
Figure ratio(int rounds, const std::function<double()>& ours,
             const std::function<double()>& theirs);

}  // namespace shmlab::bench
