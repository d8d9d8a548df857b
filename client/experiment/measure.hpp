// Runs the trials of a list of points.
#pragma once

#include <string>
#include <vector>

#include "client/experiment/plan.hpp"
#include "client/traces/load.hpp"
#include "config/wire/protocol.hpp"
#include "config/wire/trial.hpp"

namespace shmlab {

// What became of one point. It has no trials if the run was interrupted before its turn.
struct Measured {
  const PlannedPoint* planned;
  size_t position;  // In the whole plan, of which a shard runs a part.
  std::vector<Trial> trials = {};
  std::vector<std::string> notes = {};
  std::optional<TraceFacts> trace = {};
  size_t reruns = 0;
  std::string refusal = {};  // The engine's complaint about a setting or a file.
};

// Gives false if it was interrupted. With a daemon, clients attach to it; otherwise each trial has
// a private one. A failed trial is its point's last, and the other points go on.
bool measure(std::vector<Measured>& points, Channel* daemon);

}  // namespace shmlab
