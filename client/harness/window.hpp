// A run's way through its phases, and the two edges of the time that is measured. Every engine
// uses it, from outside the processes; an engine only lets time pass and says when to go on.
#pragma once

#include <functional>

#include "client/harness/run.hpp"

namespace shmlab {

class Window {
 public:
  enum class Edge : uint8_t { opening, closing };

  // Gives Run::sample() for this moment. The engine reads its own meters beside it.
  using Meter = std::function<Sample(Edge)>;

  // `warmup` is for a point that sets none. With cpu::forever, the engine decides when it ends.
  Window(const Run& run, Meter meter, Nanoseconds warmup = 0);

  Phase phase() const { return phase_; }
  Nanoseconds phase_began_at() const { return phase_began_at_; }
  // When the settings end this phase, or cpu::forever if they do not.
  Nanoseconds due() const;

  // Goes on to the next phase. Call it first when every process waits at the gate.
  void advance();
  // Ends the run from any phase, and tells its processes to finish.
  void close();

  // These are for a closed window. One that never opened has no length.
  Nanoseconds length() const;
  Trial summarise(const Usage& usage) const;

 private:
  void open();
  void enter(Phase phase);

  const Run& run_;
  Meter meter_;
  Nanoseconds warmup_;
  Phase phase_ = Phase::starting;  // Our own copy: the one in shared memory is not trusted.
  Nanoseconds phase_began_at_ = 0;
  std::optional<Sample> opening_;
  Sample closing_;
};

}  // namespace shmlab
