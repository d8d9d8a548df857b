#include "config/base/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

struct Unit {
  std::string_view name;
  int64_t factor;
};

// Largest first. Of two names for one factor, the first is the one printed.
constexpr auto time_units = std::to_array<Unit>({{"h", 3600 * second},
                                                 {"min", 60 * second},
                                                 {"s", second},
                                                 {"sec", second},
                                                 {"ms", millisecond},
                                                 {"us", microsecond},
                                                 {"\u00b5s", microsecond},
                                                 {"\u03bcs", microsecond},
                                                 {"ns", 1}});
constexpr auto size_units = std::to_array<Unit>({{"TB", 1024 * gigabyte},
                                                 {"TiB", 1024 * gigabyte},
                                                 {"GB", gigabyte},
                                                 {"GiB", gigabyte},
                                                 {"MB", megabyte},
                                                 {"MiB", megabyte},
                                                 {"kB", kilobyte},
                                                 {"KiB", kilobyte},
                                                 {"B", 1}});

struct Quantity {
  long double amount;  // Holds any 64-bit count exactly.
  std::string unit;
};

Quantity split_quantity(std::string_view typed) {
  const std::string text(trim(typed));  // For "nan", libstdc++ 12 reads on until a terminator.
  long double amount = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, amount);
  if (error != std::errc{} || !std::isfinite(amount)) throw UserError("'{}' is not a number", text);
  if (amount < 0) throw UserError("'{}' is negative", text);
  return {std::abs(amount), lower_case(trim({rest, end}))};
}

long double bare_amount(std::string_view text) {
  const Quantity quantity = split_quantity(text);
  if (!quantity.unit.empty()) throw UserError("'{}' is not a number", text);
  return quantity.amount;
}

int64_t rounded(long double amount, std::string_view text) {
  if (amount > static_cast<long double>(INT64_MAX)) throw UserError("'{}' is too large", text);
  return std::llround(amount);
}

int64_t scaled(std::string_view text, std::span<const Unit> units, std::string_view unit_list) {
  const Quantity quantity = split_quantity(text);
  if (quantity.amount == 0 && quantity.unit.empty()) return 0;
  for (const Unit& unit : units) {
    if (quantity.unit != lower_case(unit.name)) continue;
    const int64_t value = rounded(quantity.amount * static_cast<long double>(unit.factor), text);
    if (value == 0 && quantity.amount > 0) {
      throw UserError("'{}' is less than 1{}", text, units.back().name);
    }
    return value;
  }
  throw UserError("'{}' needs one of the units {}", text, unit_list);
}

std::string spell(int64_t value, std::span<const Unit> units) {
  for (const Unit& unit : units) {
    if (value != 0 && value % unit.factor == 0) {
      return fmt::format("{}{}", value / unit.factor, unit.name);
    }
  }
  return "0";
}

}  // namespace

double parse_number(std::string_view text) { return static_cast<double>(bare_amount(text)); }

int64_t parse_count(std::string_view text) {
  const long double amount = bare_amount(text);
  if (amount != std::floor(amount)) throw UserError("'{}' is not a whole number", text);
  return rounded(amount, text);
}

Nanoseconds parse_time(std::string_view text) {
  return scaled(text, time_units, "ns, us, ms, s, min, h");
}

int64_t parse_size(std::string_view text) {
  if (split_quantity(text).unit.empty()) return parse_count(text);
  return scaled(text, size_units, "B, kB, MB, GB, TB");
}

int64_t parse_pages(std::string_view text) {
  return split_quantity(text).unit.empty() ? parse_count(text) : parse_size(text) / page_bytes;
}

std::string spell_time(Nanoseconds time) { return spell(time, time_units); }
std::string spell_size(int64_t bytes) { return spell(bytes, size_units); }

}  // namespace shmlab
