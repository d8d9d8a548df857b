// How far a prediction can be trusted. docs/model.md has the evidence behind these figures.
#pragma once

#include "config/settings/module.hpp"

namespace shmlab::sim {

constexpr double resolution = 1.3;  // Set by judgement; it has not been measured.

// As a sentence, over all the evidence that there is for such work.
std::string_view error_on(Evidence evidence);

}  // namespace shmlab::sim
