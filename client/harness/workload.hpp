// What the processes of a run do. A workload is declared in config/areas/, and has a line in
// registry.cpp. Like a Part, it is built in every process, and its constructor only lays it out.
#pragma once

#include "client/harness/pacer.hpp"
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

  // The processes of a role have consecutive numbers. Gives no_proc for a role without any.
  ProcNumber first_of(std::string_view role) const;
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
  // Adds metrics that follow from others, and warnings. Also called after a failure.
  virtual void summarise(Trial& /*trial*/) const {}
};

std::unique_ptr<Workload> make_workload(const RunContext& context);

// The life of a background process. It ends when Client::running() turns false; its latch is set
// then. It knows only the segment, since it serves every run.
void run_background(const Segment& segment, Client& client, const Process& process);

}  // namespace shmlab
