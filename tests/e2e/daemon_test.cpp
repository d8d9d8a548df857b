// A standing daemon: attaching, its socket, and its end.
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "config/wire/protocol.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

const std::string for_long = " --duration 5min --format json";

Channel connect_raw(const StandingDaemon& daemon) {
  Descriptor peer(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address = {.sun_family = AF_UNIX};
  daemon.socket().copy(address.sun_path, sizeof(address.sun_path) - 1);
  REQUIRE(connect(peer.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0);
  return Channel(std::move(peer));
}

std::string first_violation(const Outcome& outcome) {
  CAPTURE(outcome.out, outcome.err);
  return outcome.json().at("points").at(0).at("violations").at(0).at("message");
}

}  // namespace

TEST_CASE("a daemon serves two runs at once, and leaves nothing when it ends", "[daemon]") {
  StandingDaemon daemon("--lwlock cas");
  Marked first("exec shmlab attach lock --clients 3" + for_long + daemon.flag());
  Marked other("exec shmlab attach snapshot --clients 2" + for_long + daemon.flag());
  std::map<std::string, size_t> processes;
  const Json status = daemon.await_runs(2);
  for (const Json& run : status.at("runs"))
    processes[run.at("workload")] = run.at("processes").size();
  CHECK(processes == decltype(processes){{"lock", 3}, {"snapshot", 2}});
  CHECK(status.at("settings").at("lwlock") == "cas");
#ifndef __SANITIZE_ADDRESS__
  CHECK(status.at("heap").at("allocated_bytes") > 0);
#endif

  const int signal_number = GENERATE(0, SIGINT, SIGTERM);
  if (signal_number == 0) CHECK(shell("shmlab stop" + daemon.flag()).status == 0);
  if (signal_number != 0) kill(daemon.process().pid(), signal_number);
  CHECK(daemon.process().started().wait().status == (signal_number == SIGINT ? 130 : 0));
  CHECK_FALSE(fs::exists(daemon.socket()));
  for (Marked* run : {&first, &other}) {
    CHECK(run->started().wait().status == 1);
    CHECK(run->leaves_nothing());
  }
}

TEST_CASE("attached runs contend for the same locks", "[daemon]") {
  StandingDaemon daemon;
  Marked writer("exec shmlab attach lock --clients 1 --shared 0 --hold 1ms --think 100us" +
                for_long + daemon.flag());
  daemon.await_runs(1);
  const Json alone =
      point_of("attach lock --clients 1 --shared 0 --think 1ms --ops 100" + daemon.flag());
  CHECK(alone.at("locks").at(0).at("contended") > 0);

  // Ctrl-C ends a run in good order, so the segment is checked and kept.
  kill(writer.pid(), SIGINT);
  CHECK(writer.started().wait().status == 130);
  CHECK(daemon.status().at("resets") == 0);
}

TEST_CASE("attach inherits the segment's settings and refuses others", "[daemon]") {
  StandingDaemon daemon("--postgres 9.4 --max-backends 8");
  const Json point = point_of("attach snapshot --ops 10" + daemon.flag());
  CHECK(point.at("settings").at("lwlock") == "spinlock");
  const Outcome other = shell("shmlab attach lock --lwlock atomic" + daemon.flag());
  CHECK(other.status == 2);
  CHECK_THAT(other.err, Contains("lwlock is spinlock in the daemon"));
  const Outcome too_many = shell("shmlab attach lock --clients 9" + daemon.flag());
  CHECK(too_many.status != 0);
  CHECK_THAT(too_many.err + too_many.out, Contains("max-backends"));
}

TEST_CASE("every workload attaches, twice at once", "[daemon]") {
  StandingDaemon daemon;
  for (const std::string& workload : busy_workloads()) {
    const std::string command = "shmlab attach " + workload + " --duration 100ms" + daemon.flag();
    Started first(command);
    const Outcome second_outcome = shell(command);
    const Outcome first_outcome = first.wait();
    CAPTURE(command, first_outcome.out, first_outcome.err, second_outcome.out, second_outcome.err);
    CHECK(first_outcome.status == 0);
    CHECK(second_outcome.status == 0);
  }
  CHECK(daemon.status().at("resets") == 0);
}

TEST_CASE("a dead client is named with what it held, and the next run is served", "[daemon]") {
  StandingDaemon daemon;
  Marked bystander("exec shmlab attach counter --clients 1 --rate 100" + for_long + daemon.flag());
  daemon.await_runs(1);
  Marked run("exec shmlab attach lock --clients 1 --shared 0 --hold 1min" + for_long +
             daemon.flag());
  Json holder;
  REQUIRE(eventually([&] {
    holder = daemon.await_runs(2).at("runs").at(1).at("processes").at(0);
    return !holder.at("holds").empty();
  }));
  kill(holder.at("pid"), GENERATE(SIGKILL, SIGSTOP));

  for (Marked* each : {&run, &bystander}) {
    const Outcome outcome = each->started().wait();
    CHECK(outcome.status == 1);
    CHECK_THAT(first_violation(outcome),
               Contains(fmt::format("(pid {})", holder.at("pid").dump())) &&
                   Contains("holds test (exclusive)"));
    CHECK(each->leaves_nothing());
  }
  CHECK(point_of("attach lock --ops 100" + daemon.flag()).at("violations").empty());
}

TEST_CASE("a daemon outlives a killed attach", "[daemon]") {
  StandingDaemon daemon;
  Marked run("exec shmlab attach spin --hold 1s" + for_long + daemon.flag());
  daemon.await_runs(1);
  kill(run.pid(), SIGKILL);
  CHECK(run.leaves_nothing());
  CHECK(point_of("attach spin --ops 100" + daemon.flag()).at("violations").empty());
}

TEST_CASE("a daemon replaces a dead one's socket, and refuses a live one's", "[daemon]") {
  StandingDaemon first;
  CHECK((fs::status(first.socket()).permissions() & ~fs::perms::owner_all) == fs::perms::none);
  const Outcome refused = shell("shmlabd" + first.flag());
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, Contains("already running"));

  Marked run("exec shmlab attach lock" + for_long + first.flag());
  first.await_runs(1);
  kill(first.process().pid(), SIGKILL);
  CHECK(run.started().wait().status == 1);
  CHECK(run.leaves_nothing());
  CHECK_THAT(shell("shmlab status" + first.flag()).err, Contains("no daemon is running"));
  CHECK(StandingDaemon("", first.socket()).status().at("runs").empty());

  const TempFolder folder;
  CHECK(shell("shmlabd --socket " + folder.write("notes", "kept")).status == 2);
  CHECK(read_file(folder.path("notes")) == "kept");
}

TEST_CASE("bad requests and idle peers do not stall the daemon", "[daemon]") {
  StandingDaemon daemon("", "", GENERATE("", "ulimit -n 40; "));
  std::vector<Channel> idle;
  for (int count = 0; count < 300; ++count) {
    idle.push_back(connect_raw(daemon));
    if (count % 2 == 0) send_some(idle.back().fd(), R"({"request": "sta)", {});
  }
  const Channel deaf = connect_raw(daemon);
  for (int count = 0; count < 200; ++count) send_some(deaf.fd(), "{\"request\":\"status\"}\n", {});

  const std::string attach = R"({"request":"attach","point":{"engine":"native","workload":"lock",)";
  for (const std::string& request : std::vector<std::string>{
           "nonsense\n", "[]\n", "{}\n", "{\"request\": 5}\n", "{\"request\": \"dance\"}\n",
           "\xff\xfe\n", "{\"request\": \"attach\"}\n", "{\"request\": \"run\"}\n",
           attach + R"("settings":{"clients":-1}}})" + "\n",
           attach + R"("settings":{"lwlock":"cas"}}})" + "\n",
           "{\"request\":" + std::string(50'000, '[') + "\n", std::string(100'000, 'x')}) {
    CAPTURE(request.substr(0, 100));
    Channel peer = connect_raw(daemon);
    send_some(peer.fd(), request, {});
    Json reply;
    CHECK_THROWS(peer.receive(reply));
  }
  CHECK(point_of("attach lock --ops 100" + daemon.flag()).at("violations").empty());
}

TEST_CASE("a peer that is granted a run and then does nothing is timed out", "[daemon]") {
  StandingDaemon daemon;
  Channel peer = connect_raw(daemon);
  peer.send(Json::parse(
      R"({"request":"attach","point":{"engine":"native","workload":"lock","settings":{"ops":1}}})"));
  Json reply;
  REQUIRE(peer.receive(reply));
  REQUIRE(peer.receive(reply));
  CHECK(reply.at("trial").at("violations").at(0).at("kind") == "stall");
  CHECK(daemon.status().at("runs").empty());
}

TEST_CASE("the socket may have a long path, or none given", "[daemon]") {
  const TempFolder folder;
  const std::string deep = folder.path(std::string(120, 'd'));
  fs::create_directory(deep);
  CHECK(StandingDaemon("", deep + "/daemon.sock").status().at("socket") == deep + "/daemon.sock");

  const std::string environment = "unset XDG_RUNTIME_DIR; export TMPDIR=" + folder.path() + "; ";
  Marked daemon(environment + "exec shmlabd");
  REQUIRE(eventually([&] { return shell(environment + "shmlab status").status == 0; }));
  CHECK(shell(environment + "shmlab stop").status == 0);
  CHECK(daemon.leaves_nothing());
}

}  // namespace shmlab::test
