// A group's member is on another page than its leader only if it joined on an outdated look at the
// group. Whole transactions are too long for a search to come upon that, so these only commit.
#include "config/settings/resolve.hpp"
#include "daemon/checker/search.hpp"
#include "daemon/sim/world.hpp"
#include "shm/slru/slrus.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::checker {
namespace {

class BareCommits final : public Program, Host {
 public:
  uint64_t set_by_leader = 0;

  size_t thread_count() const override { return world_.run().processes().size(); }
  void reset(uint64_t seed) override {
    std::memcpy(memory_.data(), at_start_.data(), at_start_.size());
    seed_ = seed;
  }

  bool run(ThreadId thread) override {
    const Segment& segment = world_.segment();
    const CommitLog& log = segment.part<Slrus>().commit_log;
    Client client({.procs = segment.procs(),
                   .number = world_.processes()[thread].number,
                   .settings = settings_,
                   .seed = Random(seed_, thread).next(),
                   .phase = segment.background_phase(),
                   .host = *this});
    WalUser wal(segment.part<Wal>(), client, 0);
    for (int commit = 0; commit < 3; ++commit) {
      // Of two pages, in two banks. They come from the file as committed, so may be set again.
      log.record(wal, {4 + client.random.below(4U), {}, XidStatus::committed, no_wal_position});
    }
    set_by_leader += client.stats().counters[static_cast<size_t>(log.set_by_leader)].get();
    return true;
  }

 private:
  void wait_for_start(Client& /*client*/) override {}

  Settings settings_ = resolve(workload_named("xact"), {{"clients", "4"}}, true);
  sim::World world_{settings_, {}};
  std::span<std::byte> memory_ = world_.segment_memory();
  std::vector<std::byte> at_start_{memory_.begin(), memory_.end()};
  uint64_t seed_ = 0;
};

}  // namespace

TEST_CASE("a group's leader serves each member under its own bank's lock", "[checker][clog]") {
  BareCommits program;
  Execution execution(program, Model::weak);
  const Findings findings = explore(execution, {.schedules_max = 20000});
  CAPTURE(findings.schedules, findings.failure ? findings.failure->violation.message : "");
  CHECK_FALSE(findings.failure);
  CHECK(program.set_by_leader > 0);
}

}  // namespace shmlab::checker
