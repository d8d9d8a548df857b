// Watching a run: `top` and `--timeline`.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

const std::string contending =
    "exec shmlab attach snapshot --clients 6 --writes 50 --duration 5min";

// A terminal of its own, on a tmux server of its own.
class Terminal {
 public:
  explicit Terminal(const std::string& command) {
    REQUIRE(
        tmux("new-session -d -x 80 -y 30 '" + command + "; echo status $?; sleep 600'").status ==
        0);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { tmux("kill-server"); }

  Outcome tmux(const std::string& arguments) const {
    return shell("tmux -f /dev/null -S " + folder_.path("tmux") + " " + arguments);
  }
  std::string screen() const { return tmux("capture-pane -p").out; }
  bool shows(const std::string& text) const {
    return eventually([&] { return screen().find(text) != std::string::npos; });
  }

 private:
  TempFolder folder_;
};

std::vector<Json> events_of(const Json& trace, const std::string& category) {
  std::vector<Json> events;
  for (const Json& event : trace.at("traceEvents")) {
    if (event.value("cat", "") == category) events.push_back(event);
  }
  return events;
}

}  // namespace

TEST_CASE("top prints one frame when it is not on a terminal", "[top]") {
  StandingDaemon daemon;
  CHECK_THAT(shell("shmlab top" + daemon.flag()).out, Contains("Nothing is attached"));
  Marked run("exec shmlab attach lock --shared 0 --hold 1min --duration 5min" + daemon.flag());
  std::string frame;
  CHECK(eventually([&] {
    frame = shell("shmlab top" + daemon.flag()).out;
    return frame.find("test=1") != std::string::npos;  // One holds the lock, and one waits for it.
  }));
  CHECK_THAT(frame, Contains("client 1") && Contains("running=1") && !Contains("\033"));
  CHECK(shell("shmlab top --socket /nonexistent/socket").status == 1);
}

TEST_CASE("top survives resizing and the daemon's exit", "[top]") {
  StandingDaemon daemon;
  const Terminal terminal("shmlab top" + daemon.flag());
  REQUIRE(terminal.shows("Nothing is attached"));
  Marked run(contending + daemon.flag());
  CHECK(terminal.shows("client 5"));
  CHECK(terminal.shows("ProcArray"));

  terminal.tmux("resize-window -x 12 -y 3");
  CHECK(eventually([&] { return terminal.screen().starts_with("shmlabd"); }));
  terminal.tmux("resize-window -x 100 -y 40");
  CHECK(terminal.shows("client 5"));

  if (GENERATE(true, false)) {
    terminal.tmux("send-keys q");
  } else {
    shell("shmlab stop" + daemon.flag());
    CHECK(terminal.shows("The daemon has exited"));
  }
  CHECK(terminal.shows("status 0"));
}

TEST_CASE("a timeline shows each hold, and who waited and was woken", "[timeline]") {
  const TempFolder folder;
  const Json point = point_of(
      "run lock --shared 0 --hold 2ms --think 0 --clients 3 --ops 20 --repeat 1 --timeline " +
      folder.path("t.json"));
  CHECK(point.at("trials").size() == 1);
  CHECK_FALSE(point.at("settings").contains("timeline"));

  const Json trace = Json::parse(read_file(folder.path("t.json")));
  std::map<double, double> exclusive;
  for (const Json& hold : events_of(trace, "hold")) {
    if (hold.at("args").at("mode") == "exclusive") exclusive[hold.at("ts")] = hold.at("dur");
  }
  CHECK(exclusive.size() == 60);
  double free_from = 0;
  for (const auto& [start, duration] : exclusive) {
    CHECK(start >= free_from - 0.1);
    free_from = start + duration;
  }
  CHECK(events_of(trace, "wait").at(0).at("name") == "wait: test");
  CHECK_THAT(events_of(trace, "wake").at(0).at("name").get<std::string>(),
             Contains("wakes client"));
}

TEST_CASE("a timeline is bounded, and is of one point", "[timeline]") {
  const TempFolder folder;
  const std::string flag = " --timeline " + folder.path("t.json");
  point_of("run buffers --ops 100000 --repeat 1" + flag);
  CHECK(events_of(Json::parse(read_file(folder.path("t.json"))), "hold").size() <= 50'000);
  CHECK(shell("shmlab run lock --clients 1,2" + flag).status == 2);
  CHECK(shell("shmlab run lock --timeline /nonexistent/t.json").status == 2);
}

}  // namespace shmlab::test
