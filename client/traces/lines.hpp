// For the readers of formats that are no tables.
#pragma once

#include "config/files/input_file.hpp"

namespace shmlab {

// Enough to know a format by, and the same however the bytes arrive.
inline std::string_view start_of(TextInput& input) {
  constexpr size_t start_bytes = 64 * kilobyte;
  const std::string_view text = input.peek(start_bytes);
  return text.substr(0, text.find('\n', start_bytes));
}

// During the call, input.line_number() is that of the line.
template <typename Visit>
void for_each_line(TextInput& input, Visit visit) {
  for (std::string_view text; !(text = input.peek()).empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line);
    input.skip(line.size() + 1, 1);
  }
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace shmlab
