// What the processes of a run do. Like a Part, a workload is built in every process, and its
// constructor only lays it out. docs/your-own-workload.md adds one.
#pragma once

#include "client/harness/pacer.hpp"
#include "shm/core/summary.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

// One process of a run, or of the segment's background.
struct Process {
  Role role;
  uint32_t index;  // Among those of its role.
  ProcNumber number;

  std::string name() const { return fmt::format("{} {}", role.name, index); }
};

// What a workload is built from.
struct RunContext {
  const Settings& settings;
  const Segment& segment;
  Layout& layout;  // The run's own memory, which goes away with it.
  const PageInput& input;
  const Pace& pace;
  const std::vector<Process>& slots;  // Role after role, idle ones included.

  // The processes of a role have consecutive numbers. Gives no_proc if there are none.
  ProcNumber first_of(RoleKind kind) const;
};

class Workload {
 public:
  virtual ~Workload() = default;

  // The supervisor calls this once, before any process starts. The run's memory is zeroed.
  virtual void initialise() {}

  // The life of one process: set up, start (through a Pacer, or Client::start), work until told to
  // stop, clean up. A process that sleeps must be woken by the others when they finish. The
  // simulator shares one object among all processes, hence const.
  virtual void run(Client& client, const Process& process) const = 0;

  // The supervisor calls this when all processes of the run have finished cleanly.
  virtual void check_at_rest(Violations& /*violations*/) const {}
  // Sets derived metrics, and warnings. Also called after a failure.
  virtual void summarise(const Summary& /*summary*/) const {}
  // What a user would call the record there, such as "the root of the accounts index". Empty if
  // its region's name says all.
  virtual std::string meaning_of(const Place& /*place*/) const { return {}; }
};

// For WorkloadSpec::make.
template <typename WorkloadType>
std::unique_ptr<Workload> make_workload(const RunContext& context) {
  return std::make_unique<WorkloadType>(context);
}

}  // namespace shmlab
