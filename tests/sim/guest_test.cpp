// Small C programs as guests of the model.
#include "client/server/build.hpp"
#include "config/base/paths.hpp"
#include "daemon/guest/guests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::sim {
namespace {

using Catch::Contains;

constexpr double section_ns = 1000 * 0.435;  // contend.c's accesses, at the default price.

bool has_guests() { return fs::exists(fs::path(guest_folder()) / runtime_library); }

Invocation guest(const std::string& program, std::vector<std::string> words) {
  static const test::TempFolder folder;
  if (!fs::exists(folder.path(program))) {
    const test::Outcome built = test::shell(fmt::format(
        "gcc -O2 -D_GNU_SOURCE -pthread '-specs={0}/guest.specs' '-B{0}/' '-L{0}' '{1}' -o '{2}'",
        guest_folder(), test::source_path("tests/guests/" + program + ".c"), folder.path(program)));
    CAPTURE(built.err);
    REQUIRE(built.status == 0);
  }
  words.insert(words.begin(), folder.path(program));
  for (const char* made : {"output", "segment"}) fs::remove(folder.path(made));
  return {words, folder.path(), folder.path("output"), {"LD_LIBRARY_PATH=" + guest_folder()}};
}

std::string output_of(const std::string& call, uint64_t seed = 1) {
  Guests guests(load_machine("epyc-192cpu"), {.seed = seed, .flush_time = 3 * millisecond});
  guests.set_pace(pace_lockstep);
  const Invocation invocation = guest("calls", {call});
  guests.start(invocation);
  for (int step = 0; step < 100 && !guests.status(0); ++step)
    guests.run(guests.now() + 100 * second);
  CHECK(guests.status(0) == 0);
  return contents_of(invocation.log);
}

struct Contention {
  uint64_t ops = 0;
  Nanoseconds cost = 0;
  Profile profile;

  static constexpr Nanoseconds window = 400 * microsecond;
  double sections_at_once() const { return static_cast<double>(ops) * section_ns / window; }
};

Contention contend(const std::string& kind, GuestPace pace, uint64_t seed = 1) {
  Contention found;
  Guests guests(load_machine("epyc-192cpu"),
                {.seed = seed, .tally = "tally", .on_line = [&](const Guest&, std::string_view) {
                   ++found.ops;
                 }});
  guests.start(guest("contend", {kind, "8"}));
  guests.set_pace(std::min(pace, pace_careful));
  while (guests.all().size() < 8) guests.run(guests.now() + 100 * microsecond);
  guests.run(guests.now() + 50 * microsecond);
  guests.set_pace(pace);
  found.ops = 0;
  found.cost = -guests.cost();
  guests.begin_profile();
  guests.run(guests.now() + Contention::window);
  found.profile = guests.end_profile();
  found.cost += guests.cost();
  return found;
}

}  // namespace

TEST_CASE("a guest's calls take virtual time, and wake whom they should", "[guest]") {
  if (!has_guests()) return;
  CHECK(output_of("timers") == "woken at 3600 s with 1399 left; interrupted after 500 us");
  CHECK(output_of("children") == "child 1 woke at 20 ms; kill then gives -1");
  CHECK(output_of("sockets") == "2000000 bytes from 7 ms on");
  CHECK(output_of("threads") == "passed at 30 ms on one of 192 CPUs");
  CHECK(output_of("futexes") == "saw 7 at 5 ms; 1 woken");
  CHECK(output_of("flushes") == "0 at 3 ms");
  CHECK(output_of("crashes") == "signal 11");
}

TEST_CASE("a hook in assembly keeps the registers, the flags and the red zone", "[guest]") {
  if (!has_guests()) return;
  CHECK(output_of("registers") == "96 6");
}

TEST_CASE("a real spin loop makes as many rounds as the model's", "[guest]") {
  if (!has_guests()) return;
  // The machine's pause takes 22 ns.
  CHECK(std::stod(output_of("spins")) == Approx(23).margin(1));
}

TEST_CASE("a guest's addresses, ids, clock and draws follow from the seed", "[guest]") {
  if (!has_guests()) return;
  CHECK(output_of("draws", 5) == output_of("draws", 5));
  CHECK(output_of("draws", 5) != output_of("draws", 6));
  CHECK(contend("tas", pace_full, 5).ops == contend("tas", pace_full, 5).ops);
}

TEST_CASE("a guest that blocks out of the runtime's sight is reported", "[guest]") {
  if (!has_guests()) return;
  CHECK_THROWS_WITH(output_of("escapes"), Contains("process 100000 is blocked in a call"));
}

TEST_CASE("running ahead lets no more into a section than its guard does", "[guest]") {
  if (!has_guests()) return;
  const auto [kind, places] = GENERATE(table<std::string, double>(
      {{"tas", 1}, {"ticket", 1}, {"one-place", 1}, {"semaphore", 1}, {"few-places", 3}}));
  CAPTURE(kind);
  const double at_once = contend(kind, pace_full).sections_at_once();
  CHECK(at_once <= places);
  CHECK(at_once > 0.1 * places);
  CHECK(at_once == Approx(contend(kind, pace_lockstep).sections_at_once()).epsilon(0.05));
}

TEST_CASE("a reference count costs the host little, and the model as much as ever", "[guest]") {
  if (!has_guests()) return;
  const Contention ahead = contend("references", pace_full);
  const Contention in_step = contend("references", pace_lockstep);
  CHECK(ahead.sections_at_once() > 2);
  CHECK(ahead.sections_at_once() == Approx(in_step.sections_at_once()).epsilon(0.05));
  CHECK(ahead.cost < in_step.cost / 2);
}

TEST_CASE("waiting is charged to the word or the call that it was for", "[guest]") {
  if (!has_guests()) return;
  Nanoseconds spun = 0;
  for (const auto& [key, use] : contend("ticket", pace_full).profile.uses) spun += use.spin_time;
  // Of the eight, one is inside and about one is outside.
  CHECK(spun == Approx(6.2 * Contention::window).epsilon(0.1));
  CHECK(contend("semaphore", pace_full).profile.waits.at("sem_wait").time > Contention::window);
}

}  // namespace shmlab::sim
