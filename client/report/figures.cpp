#include "client/report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string scaled(double value, double step, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  const bool whole = unit == units.begin() && value == std::floor(value);
  return (whole ? fmt::format("{:.0f}", value) : three_figures(value)) + *unit;
}

}  // namespace

std::string three_figures(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size < 0.001 || size >= 1e9) return fmt::format("{:.2e}", value);
  const double rounded = std::stod(fmt::format("{:.2e}", value));
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(rounded))));
  return fmt::format("{:.{}f}", rounded, std::max(0, 2 - exponent));
}

std::string show_number(double value) { return scaled(value, 1000, {"", "k", "M", "G", "T"}); }

std::string show_time(double nanoseconds) {
  return nanoseconds == 0 ? "0" : scaled(nanoseconds, 1000, {"ns", "us", "ms", "s"});
}

std::string show_size(double bytes) { return scaled(bytes, 1024, {"B", "kB", "MB", "GB", "TB"}); }

std::string show_percent(double share) {
  return share > 0 && share < 1e-4 ? "<0.01%" : three_figures(100 * share) + "%";
}

std::string show_ratio(double ratio) { return three_figures(ratio) + "x"; }

std::string show_range(double low, double high) {
  return (low < 0.001 ? "0" : three_figures(low)) + "-" +
         (high > 1000 * low ? "any" : three_figures(high));
}

std::string show_bar(double share) {
  constexpr double width = 10;
  if (!(share > 0)) return "";
  const auto length = static_cast<size_t>(std::lround(std::min(share, 1.0) * width));
  return length == 0 ? "." : std::string(length, '#');
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& words) {
  if (words.size() < 2) return join(words);
  return join({words.begin(), words.end() - 1}) + " and " + words.back();
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string show_in(Unit unit, double value) {
  switch (unit) {
    case Unit::nanoseconds:
      return show_time(value);
    case Unit::seconds:
      return show_time(value * 1e9);
    case Unit::bytes:
      return show_size(value);
    case Unit::share:
      return show_percent(value);
    case Unit::percent:
      return show_percent(value / 100);
    case Unit::count:
      break;
  }
  return show_number(value);
}

}  // namespace shmlab
