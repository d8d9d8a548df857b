// Private runs that are killed, crowded, slow, or on an unhelpful host.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "config/base/paths.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

const std::string brief = " --ops 100 --repeat 1";

// Runs a command with one system call refused, as a container's filter would refuse it.
Outcome refusing(uint32_t call, const std::string& command) {
  std::optional<Started> started;
  std::thread([&] {  // A filter binds only the thread that sets it, and what that thread starts.
    std::array<sock_filter, 4> steps = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog filter = {steps.size(), steps.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) started.emplace(command);
  })
      .join();
  REQUIRE(started);
  return started->wait();
}

void check_fails_naming(const Outcome& outcome, const std::string& cause, int status = 1) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err + outcome.out, Contains(cause));
}

// Copies the programs to where an ordinary user can run them, and gives that user's command prefix.
std::string as_ordinary_user(const TempFolder& folder, int uid) {
  REQUIRE(shell(fmt::format("cp \"$(command -v shmlab)\" {} {} && chmod 777 {}", daemon_program(),
                            folder.path(), folder.path()))
              .status == 0);
  const std::string drop = fmt::format("setpriv --reuid {0} --regid {0} --clear-groups ", uid);
  return fmt::format("cd {0}; PATH={0}:$PATH; exec {1}", folder.path(), geteuid() == 0 ? drop : "");
}

}  // namespace

TEST_CASE("a kill or stop at a random moment fails the run and leaves nothing", "[faults]") {
  uint64_t seed = 0;
  for (const std::string& workload : busy_workloads()) {
    for (int round = 0; round < 2; ++round) {
      CAPTURE(workload, seed);
      CHECK(fault_after_random_signal(workload, seed++).empty());
    }
  }
}

TEST_CASE("no process outlives a killed shmlab", "[faults]") {
  Marked run("exec shmlab run spin --clients 4 --hold 1min --duration 5min");
  REQUIRE(eventually([&] { return run.living().size() == 6; }));
  kill(run.pid(), SIGKILL);
  CHECK(run.leaves_nothing());
}

TEST_CASE("Ctrl-Z leaves no trial running, and the run goes on after it", "[faults]") {
  Marked run("exec shmlab run spin --clients 2 --duration 2s --repeat 1 --format json");
  REQUIRE(eventually([&] { return run.living().size() == 4; }));
  const auto is_at_rest = [](pid_t pid) {
    const std::string state = shell(fmt::format("cut -d ' ' -f 3 /proc/{}/stat", pid)).out;
    return state.empty() || state == "T\n";
  };
  kill(run.pid(), SIGTSTP);
  CHECK(eventually([&] { return std::ranges::all_of(run.living(), is_at_rest); }));
  kill(run.pid(), SIGCONT);
  const Outcome outcome = run.started().wait();
  REQUIRE(outcome.status == 0);
  CHECK(outcome.json()["points"][0]["trials"][0]["seconds"] == Approx(2).epsilon(0.25));
}

TEST_CASE("a slow but live run is not cut short", "[faults]") {
  // Attached, because a private run repeats a trial that other load has disturbed.
  const StandingDaemon daemon;
  Started computing("shmlab attach spin --hold 4s --ops 1 --clients 1" + daemon.flag());
  CHECK(point_of("attach lock --rate 0.1 --ops 1 --clients 1" + daemon.flag())
            .at("metrics")
            .at("ops") == 1);
  CHECK(computing.wait().status == 0);
}

TEST_CASE("stalls pause a client with its lock held", "[faults]") {
  // Nearly all of a client's time is inside the lock, so nearly every pause is in an operation.
  const Json point = point_of(
      "run spin --clients 1 --hold 1ms --think 0 --ops 30 --stall 100ms --stalls 200 --repeat 1");
  CHECK(point.at("latency_ns").at("max") >= 100e6);
}

TEST_CASE("a crowd on few CPUs finishes", "[faults]") {
  const Json point = point_of(fmt::format(
      "run spin --spinlock {} --clients 200 --think 0 --repeat 1", GENERATE("ticket", "mcs")));
  CHECK(point.at("violations").empty());
}

TEST_CASE("placement works, or names what the host lacks", "[faults][hosts]") {
  CHECK(shell("shmlab run lock --numa interleave --pin scatter --huge-pages off" + brief).status ==
        0);
  CHECK(shell("taskset -c 0 shmlab run lock --numa 0 --pin compact" + brief).status == 0);
  check_fails_naming(shell("shmlab run lock --numa 999" + brief), "no node 999", 2);
  check_fails_naming(shell("shmlab run lock --numa interleaf" + brief), "interleave", 2);

  CHECK(refusing(SYS_mbind, "shmlab run lock" + brief).status == 0);
  check_fails_naming(refusing(SYS_mbind, "shmlab run lock --numa interleave" + brief), "mbind");
  CHECK(refusing(SYS_madvise, "shmlab run lock --locks 65536" + brief).status == 0);
  check_fails_naming(refusing(SYS_madvise, "shmlab run lock --huge-pages on" + brief),
                     "huge pages");
  check_fails_naming(refusing(SYS_ftruncate, "shmlab run lock" + brief), "shared memory");
}

TEST_CASE("low limits work, or are named", "[faults][hosts]") {
  CHECK(shell("ulimit -n 24; shmlab run lock --clients 100" + brief).status == 0);
#ifndef __SANITIZE_ADDRESS__  // The sanitizers need spare descriptors, and terabytes of addresses.
  check_fails_naming(shell("ulimit -n 6; shmlab run lock" + brief), "Too many open files");
  check_fails_naming(shell("ulimit -v 500000; shmlab run lock --locks 65536 --lines 256" + brief),
                     "memory");
#endif
}

TEST_CASE("an ordinary user can run, and is told of a failed fork", "[faults][hosts]") {
  const TempFolder folder;
  const std::string user = as_ordinary_user(folder, 64123);
  CHECK(shell(user + "shmlab run lock --pin compact" + brief).status == 0);
  if (geteuid() != 0) return;  // Only root can make a user whose processes are all ours.

  Marked limited(user + "prlimit --nproc=12 shmlab run lock --clients 50" + brief);
  check_fails_naming(limited.started().wait(), "cannot fork");
  CHECK(limited.leaves_nothing());

  const std::string flag = " --socket " + folder.path("daemon.sock");
  Marked daemon(user + "shmlabd" + flag);
  REQUIRE(eventually([&] { return shell(user + "shmlab status" + flag).status == 0; }));
  check_fails_naming(shell("shmlab status" + flag), "another user");
  const TempFolder other_folder;
  const std::string other = as_ordinary_user(other_folder, 64124);
  check_fails_naming(shell(other + "shmlab stop" + flag), "Permission denied");
  CHECK(shell(user + "shmlab stop" + flag).status == 0);
}

}  // namespace shmlab::test
