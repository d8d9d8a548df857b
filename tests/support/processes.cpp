#include "tests/support/processes.hpp"

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "config/settings/table.hpp"
#include "shm/core/random.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::test {
namespace {

std::string new_mark() {
  static int count = 0;
  return fmt::format("SHMLAB_TEST_MARK={}.{}.", getpid(), ++count);
}

pid_t parent_of(pid_t pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid));
  const size_t at = status.find("PPid:");
  return at == std::string::npos ? 0 : std::atoi(status.c_str() + at + 5);
}

}  // namespace

Marked::Marked(const std::string& command)
    : mark_(new_mark()), started_("export " + mark_ + "; " + command) {}

// A zombie has no environment, and so is not found.
std::vector<pid_t> Marked::living() const {
  std::vector<pid_t> pids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && read_file(entry.path() / "environ").find(mark_) != std::string::npos) {
      pids.push_back(pid);
    }
  }
  return pids;
}

std::vector<pid_t> Marked::children_of(pid_t parent) const {
  std::vector<pid_t> pids = living();
  std::erase_if(pids, [parent](pid_t pid) { return parent_of(pid) != parent; });
  return pids;
}

bool Marked::leaves_nothing() const {
  return eventually([this] { return living().empty(); }, 10);
}

StandingDaemon::StandingDaemon(const std::string& settings, const std::string& socket,
                               const std::string& shell_prefix)
    : socket_(socket.empty() ? folder_.path("daemon.sock") : socket),
      process_(shell_prefix + "exec shmlabd " + settings + flag()) {
  const bool spoke = eventually([this] { return process_.started().err().ends_with('\n'); });
  CAPTURE(spoke);
  REQUIRE_THAT(process_.started().err(), Catch::Contains("serves"));
}

Json StandingDaemon::status() const { return result_of("status" + flag()); }

Json StandingDaemon::await_runs(size_t count) const {
  Json now;
  const bool all_there = eventually([&] {
    now = status();
    const auto measuring = [](const Json& run) { return run.at("phase") == "measuring"; };
    return now.at("runs").size() == count && std::ranges::all_of(now.at("runs"), measuring);
  });
  REQUIRE(all_there);
  return now;
}

std::vector<std::string> own_workloads() {
  std::vector<std::string> names = workload_names();
  std::erase_if(names, [](const std::string& name) { return workload_named(name).is_external(); });
  return names;
}

std::vector<std::string> busy_workloads() {
  std::vector<std::string> arguments;
  for (const std::string& name : own_workloads()) {
    const bool has_writes =
        is_among(own_settings_of(workload_named(name)), setting_named("writes"));
    arguments.push_back(name + " --clients 4" + (has_writes ? " --writes 20" : ""));
  }
  return arguments;
}

std::string fault_after_random_signal(const std::string& workload, uint64_t seed) {
  Random random(seed);
  Marked run("exec shmlab run " + workload + " --duration 1min --repeat 1 --format json");
  std::vector<pid_t> victims;
  // From the first client's fork on, so that set-up is hit too.
  const bool began = eventually([&] { return run.living().size() > 2; });
  usleep(random.below(80'000U));
  victims = run.living();
  std::erase(victims, run.pid());
  if (!began || victims.empty()) return "it never ran: " + run.started().err();

  const pid_t victim = victims[random.below(victims.size())];
  const bool is_client = parent_of(victim) != run.pid();
  kill(victim, random.below(2) == 0 ? SIGKILL : SIGSTOP);
  const Outcome outcome = run.started().wait(40);
  if (outcome.status != 1) return fmt::format("exit status {}: {}", outcome.status, outcome.err);
  if (is_client && outcome.out.find(fmt::format("(pid {})", victim)) == std::string::npos) {
    return "the result does not name the process: " + outcome.out + outcome.err;
  }
  return run.leaves_nothing() ? "" : "processes were left behind";
}

}  // namespace shmlab::test
