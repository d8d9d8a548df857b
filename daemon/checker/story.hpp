// Puts a failed schedule into words.
#pragma once

#include "daemon/checker/interleaver.hpp"
#include "daemon/checker/races.hpp"

namespace shmlab::checker {

struct Evidence {
  const Program& program;
  const Interleaver& scheduler;
  Model model;
  Ending ending;
  const Race& race;
  const std::vector<Step>& steps;  // Empty unless a story is wanted.
};

// For the endings that the checker, not the program, finds wrong.
Violation describe(const Evidence& evidence);

// One line a step. A long schedule is cut down to the steps around its turning points.
std::vector<std::string> tell_story(const Evidence& evidence);

}  // namespace shmlab::checker
