#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {

Rig::Rig(const Machine& machine, uint32_t threads_max)
    : memory_(Mapping::anonymous(16 * megabyte)), computer_(machine, threads_max, 1) {
  computer_.caches().share(memory_.bytes());
}

uint32_t Rig::linux_cpu(uint32_t number) const {
  const uint32_t siblings = computer_.hardware().threads_per_core;
  const uint32_t cores = cpus() / siblings;
  return number % cores * siblings + number % cpus() / cores;
}

// Downwards, so that the model does not take two variables for a stream to fetch ahead.
std::byte* Rig::allocate(size_t bytes) {
  allocated_ += (bytes + 255) / 256 * 256;
  if (allocated_ > memory_.bytes().size()) throw RunError("a benchmark needs too much memory");
  return memory_.bytes().data() + memory_.bytes().size() - allocated_;
}

void Rig::start(std::optional<uint32_t> cpu, std::function<void()> body) {
  computer_.add_process(std::move(body), cpu);
}

double Rig::run_to_end() {
  using enum sim::Computer::Stop;
  sim::Computer::Stop stop = limit;
  while (stop == limit) stop = computer_.run(computer_.now() + second, UINT64_MAX);
  if (stop != finished) throw RunError("a benchmark deadlocked");
  return static_cast<double>(computer_.now() -
                             sim::nanoseconds_of(computer_.hardware().wake_latency));
}

// A thread that comes from a condition variable must assume that others are asleep.
void GlibcMutex::lock(bool after_waiting) {
  rig_.load(field(4));
  if (rig_.cas(state_, 0, after_waiting ? 2 : 1) != 0) {
    if (rig_.load(state_) == 2) rig_.sleep_on(state_, 2);
    while (rig_.exchange(state_, 2) != 0) rig_.sleep_on(state_, 2);
  }
  rig_.store(field(2), 1);
  rig_.increment(field(3));
}

void GlibcMutex::unlock() {
  rig_.load(field(4));
  rig_.store(field(2), 0);
  rig_.store(field(3), rig_.load(field(3)) - 1);
  if (rig_.exchange(state_, 0) == 2) rig_.wake_one(state_);
}

}  // namespace shmlab::accuracy
