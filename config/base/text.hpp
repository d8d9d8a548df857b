#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");
// The pieces, trimmed. A separator between two of the same `quotes` is text.
std::vector<std::string> split_outside(std::string_view text, char separator,
                                       std::string_view quotes = "");

// One line, with nothing in it that a terminal would obey.
std::string printable(std::string_view text);

// "; did you mean 'x'?" for the nearest candidate, or nothing when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

template <typename Range>
std::vector<std::string> names_of(const Range& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) {
    if constexpr (requires { item->name; }) {
      names.emplace_back(item->name);
    } else {
      names.emplace_back(item.name);
    }
  }
  return names;
}

}  // namespace shmlab
