// A schedule as a word that a user can paste, such as "weak-3kq0...".
#pragma once

#include "daemon/checker/decisions.hpp"

namespace shmlab::checker {

// `point` is a digest of the settings for which the schedule makes sense.
std::string token_of(const Schedule& schedule, std::string_view model, uint64_t point);
bool is_token_for(std::string_view token, uint64_t point);
// Throws a UserError if the token is damaged, or was made for another model or point.
Schedule schedule_of(std::string_view token, std::string_view model, uint64_t point);

}  // namespace shmlab::checker
