// Numbers with units, as users type them. Parsers throw UserError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shmlab {

using Nanoseconds = int64_t;

constexpr Nanoseconds microsecond = 1'000;
constexpr Nanoseconds millisecond = 1'000'000;
constexpr Nanoseconds second = 1'000'000'000;

constexpr int64_t kilobyte = int64_t{1} << 10;
constexpr int64_t megabyte = int64_t{1} << 20;
constexpr int64_t gigabyte = int64_t{1} << 30;
constexpr int64_t page_bytes = 8 * kilobyte;  // A PostgreSQL page.

double parse_number(std::string_view text);
int64_t parse_count(std::string_view text);
Nanoseconds parse_time(std::string_view text);
int64_t parse_size(std::string_view text);   // Binary units; bare means bytes.
int64_t parse_pages(std::string_view text);  // Binary units; bare means pages.

// Exact spellings, which parse back to the same value.
std::string spell_time(Nanoseconds time);
std::string spell_size(int64_t bytes);

}  // namespace shmlab
