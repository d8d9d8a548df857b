#include "daemon/sim/world.hpp"

namespace shmlab::sim {

World::World(const Settings& settings, const PageInput& input)
    : segment_memory_(Mapping::anonymous(Segment::bytes_needed(settings))),
      segment_(settings, segment_memory_.address()),
      run_memory_(Mapping::anonymous(Run::bytes_needed(segment_, settings, input))),
      run_(segment_, settings, run_memory_.address(), segment_.procs().first_backend, input),
      processes_(run_.processes()) {
  processes_.insert(processes_.end(), run_.background().begin(), run_.background().end());
  segment_.initialise(input);
  segment_.admit_background();
  run_.initialise();
  for (const Process& process : processes_) run_.clear_stats(process);
}

std::optional<Place> World::locate(const void* address) const {
  const std::optional<Place> place = segment_.layout().locate(address);
  return place ? place : run_.layout().locate(address);
}

std::string World::name_of(const void* address) const {
  const std::optional<Place> place = locate(address);
  return place ? place->name() : "unnamed memory";
}

void World::check_at_rest(Violations& violations) const {
  run_.check_at_rest(violations);
  segment_.check_at_rest(violations);
}

}  // namespace shmlab::sim
