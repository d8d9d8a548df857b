// What an installation adds to the programs. Both come from the settings table and command list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

std::string manual_page(std::string_view program);  // In roff.

// `words` runs from the program's name to the word being typed, with each flag apart from its
// value. Gives lines of "candidate:description" for the shell to filter, and ":" if files also fit.
std::string completions(const std::vector<std::string>& words);

}  // namespace shmlab
