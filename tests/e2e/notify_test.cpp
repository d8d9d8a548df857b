// Every run checks its own deliveries, so a run that exits 0 has already passed those checks.
#include <csignal>
#include <nlohmann/json.hpp>

#include "config/settings/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

// Counts are exact with --ops, because the window closes when the last process has finished.
Json notify(const std::string& arguments) { return point_of("run notify --repeat 1 " + arguments); }

double metric(const Json& point, const char* name) { return point.at("metrics").at(name); }

std::string warnings(const Json& point) { return point.at("warnings").dump(); }

std::vector<std::string> all(const char* setting) { return choices_of(setting_named(setting)); }

}  // namespace

TEST_CASE("each listener gets every notification of its database", "[notify]") {
  const std::string strategy = GENERATE(from_range(all("notify")));
  CAPTURE(strategy);
  // A real listener may get no CPU until all is sent, so only the model has a queue that is too
  // small.
  const bool is_modelled = GENERATE(false, true);
  const Json point = notify("--notify " + strategy +
                            " --clients 3 --ops 400 --databases 3 --listeners 2 --payload 1000" +
                            (is_modelled ? " --queue-pages 128 --machine xeon-4s32c" : ""));
  CHECK(metric(point, "sent") == 1200);
  CHECK(metric(point, "delivered") == 2400);
  CHECK(metric(point, "fillers") == 149);  // Eight entries fit a page, so 150 pages are used.
  if (is_modelled) CHECK(metric(point, "queue_pages_deleted") > 0);
  CHECK(metric(point, "delay_ns_max") >= metric(point, "delay_ns_p50"));
}

TEST_CASE("aborts, new listeners and a queue that keeps filling lose nothing", "[notify]") {
  const std::string strategy = GENERATE(from_range(all("notify")));
  const std::string slots = GENERATE(from_range(all("slots")));
  CAPTURE(strategy, slots);
  const Json point = notify("--notify " + strategy + " --slots " + slots +
                            " --clients 3 --ops 200 --databases 2 --listeners 3 --channels 2"
                            " --notifies 3 --payload 1500 --aborts 20 --relisten 50"
                            " --queue-pages 8 --cleanup-pages 2");
  CHECK(metric(point, "sent") / 3 + metric(point, "aborted") + metric(point, "failed") == 600);
  CHECK(metric(point, "queue_bytes_max") < 8 * 8192);
}

TEST_CASE("an aborted transaction is delivered to nobody, and wakes nobody", "[notify]") {
  const Json point = notify("--ops 100 --aborts 100");
  CHECK(metric(point, "aborted") == 200);
  CHECK(metric(point, "delivered") == 0);
  CHECK(metric(point, "wakeups") == 0);
}

TEST_CASE("a repeat within one transaction is dropped", "[notify]") {
  CHECK(metric(notify("--clients 1 --ops 10 --notifies 5 --payload 0"), "sent") == 10);
  CHECK(metric(notify("--clients 1 --ops 10 --notifies 5 --payload 1"), "sent") == 50);
}

TEST_CASE("entries fill pages as PostgreSQL's do", "[notify]") {
  const std::string alone = "--clients 1 --listeners 0 --cleanup-pages 1000 ";
  CHECK(metric(notify(alone + "--ops 408"), "queue_bytes_max") == 408 * 20);
  CHECK(metric(notify(alone + "--ops 409"), "queue_bytes_max") == 8192);
  const Json largest = notify(alone + "--ops 3 --payload 7999");
  CHECK(metric(largest, "fillers") == 2);
  CHECK(metric(largest, "queue_bytes_max") == 2 * 8192 + 8020);
}

// Signals are counted, not wake-ups, since a listener that gets no CPU in time answers two at once.
TEST_CASE("a commit signals the listeners that its strategy picks", "[notify]") {
  const auto [strategy, signalled] = GENERATE(table<std::string, int>(
      {{"broadcast", 40}, {"tail-per-page", 40}, {"same-db", 4}, {"lazy", 4}, {"channel", 2}}));
  CAPTURE(strategy);
  const Json point =
      notify("--clients 1 --ops 1 --databases 10 --listeners 4 --channels 2 --notify " + strategy);
  CHECK(metric(point, "signals") == signalled);
  CHECK(metric(point, "wakeups") == signalled);
  CHECK(metric(point, "delivered") == 2);
  CHECK(metric(point, "useless_wakeups") == signalled - 2);
}

TEST_CASE("only `slots all` pays for unused slots", "[notify]") {
  const std::string idle = "--clients 1 --ops 50 --databases 2 --max-backends 1000 --slots ";
  CHECK(metric(notify(idle + "all"), "slots_visited") >= 50 * 1000);
  CHECK(metric(notify(idle + "list"), "slots_visited") == 50 * 4);
  CHECK(metric(notify(idle + "dense"), "slots_visited") == 50 * 4);
}

TEST_CASE("commit time is spent under the commit lock", "[notify]") {
  const Json point = notify("--clients 8 --ops 20 --commit-time 1ms");
  CHECK(point["throughput"]["median"] < 1000);  // A busy host only lowers it.
  CHECK(point["locks"][0]["name"] == "object (NotifyCommit)");
}

TEST_CASE("a stuck listener fills the queue, is named, and loses nothing", "[notify]") {
  const std::string strategy = GENERATE(from_range(all("notify")));
  CAPTURE(strategy);
  const Json point = notify(
      "--clients 1 --ops 100 --databases 1 --stuck 1 --payload 4000"
      " --queue-pages 8 --notify " +
      strategy);
  CHECK(metric(point, "sent") == 14);  // Seven pages of two: the eighth is kept for the head.
  CHECK(metric(point, "failed") == 86);
  CHECK(metric(point, "delivered") == 28);
  CHECK(metric(point, "half_full_warnings") == 1);
  CHECK_THAT(warnings(point), Catch::Contains("queue was full") &&
                                  Catch::Contains("listener 0 of database 0, which is stuck"));
}

TEST_CASE("a half-full queue warns without failing anybody", "[notify]") {
  const Json point =
      notify("--clients 1 --ops 12 --databases 1 --stuck 1 --payload 4000 --queue-pages 8");
  CHECK(metric(point, "failed") == 0);
  CHECK_THAT(warnings(point), Catch::Contains("half full") && Catch::Contains("listener 0"));
}

TEST_CASE("senders that queue for the commit lock skip their flush once the run is over",
          "[notify]") {
  const Json point = notify("--clients 256 --commit-time 1s --duration 20ms --warmup 0");
  CHECK_THAT(warnings(point), !Catch::Contains("at-rest"));
}

TEST_CASE("two runs share a daemon's queue, and a third finds it empty", "[notify]") {
  const TempFolder folder;
  const std::string socket = " --socket " + folder.path("socket");
  Started daemon("exec shmlabd --queue-pages 64" + socket);
  REQUIRE(eventually([&] { return shell("shmlab status" + socket).status == 0; }));
  const auto listeners = [&] {
    return shell("shmlab status --format json" + socket).json()["figures"]["notify_listeners"];
  };

  Started stuck("exec shmlab attach notify --format json --stuck 1 --rate 20 --duration 1h" +
                socket);
  REQUIRE(eventually([&] { return listeners() == 8; }));
  const Json blocked = point_of("attach notify --ops 200 --payload 4000" + socket);
  CHECK(metric(blocked, "failed") > 0);
  CHECK(metric(blocked, "delivered") == 2 * metric(blocked, "sent"));
  CHECK_THAT(warnings(blocked), Catch::Contains("a listener of another run"));

  kill(stuck.pid(), SIGINT);
  CHECK(stuck.wait().json()["points"][0]["violations"].empty());
  REQUIRE(eventually([&] { return listeners() == 0; }));
  const Json after = point_of("attach notify --ops 100" + socket);
  CHECK(metric(after, "delivered") == 400);
  CHECK_THAT(warnings(after), !Catch::Contains("queue"));
}

TEST_CASE("impossible notify settings are refused by name", "[notify]") {
  const auto [arguments, cause] = GENERATE(
      table<std::string, std::string>({{"--payload 8000", "payload"},
                                       {"--stuck 9", "stuck"},
                                       {"--queue-pages 1", "queue-pages"},
                                       {"--databases 100 --max-backends 100", "max-backends"},
                                       {"--databases 16384 --listeners 16384", "max-backends"}}));
  const Outcome outcome = shell("shmlab run notify " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(cause));
}

}  // namespace shmlab::test
