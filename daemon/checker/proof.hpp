// The complete search: every schedule, up to the order of turns that commute.
#pragma once

#include "daemon/checker/search.hpp"

namespace shmlab::checker {

// A failure comes with its schedule as it was found, and without a story.
Findings search_completely(Execution& execution, const Search& search);

// What even a finished search leaves out, each in a few words.
std::vector<std::string> omissions_of_proof(Model model);

}  // namespace shmlab::checker
