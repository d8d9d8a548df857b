// What psql prints around a table. Each is known by its shape, so in any language and line style.
#pragma once

#include <string>
#include <string_view>

namespace shmlab {

// A ruler, a row count, the line of \timing, or a prompt. The line is trimmed, and not empty.
bool is_psql_decoration(std::string_view line);

// "-[ RECORD 1 ]--", which starts each row of the expanded layout.
bool is_psql_record_mark(std::string_view line);

// Unicode's box-drawing characters become "|" and "-".
std::string with_ascii_borders(std::string_view line);

constexpr std::string_view expanded_layout_refusal =
    "this is psql's expanded layout, with a line for each cell; save the file with \\x off";

}  // namespace shmlab
