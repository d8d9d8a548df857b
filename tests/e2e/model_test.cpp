// Predictions, machine files and `calibrate`, through the real programs.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "config/base/text.hpp"
#include "config/settings/machine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

const std::string briefly = " --machine xeon-4s32c --warmup 100us --duration 1ms --repeat 1";
const std::string two_cpus = "cores-per-cluster = 2\nhandover-cluster-ns = 40\n";

double throughput_of(const Json& point) { return point["throughput"]["median"]; }
double share_of(const Json& point, const char* doing) {
  return point["prediction"]["time_split"][doing];
}

// As core-to-core-latency prints it: 2 sockets of 4 cores, with siblings numbered last.
std::string latency_matrix(const std::string& separator, const std::string& line_end) {
  std::string text;
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 16; ++column) {
      const int ns = row % 8 == column % 8 ? 8 : row % 8 / 4 == column % 8 / 4 ? 40 : 120;
      if (column < row) text += fmt::format("{}.{}", ns, (row + column) % 3);
      text += column < 15 ? separator : line_end;
    }
  }
  return text;
}

}  // namespace

TEST_CASE("every workload runs on the model, and one seed gives one result", "[model]") {
  const std::string workload = GENERATE("lock", "spin", "counter", "snapshot", "buffers", "pgbench",
                                        "hints", "gather", "notify");
  const std::string command = "run " + workload + " --clients 6" + briefly;
  const Json point = point_of(command);
  CAPTURE(command);
  CHECK(point["engine"] == "model");
  CHECK(point["metrics"]["ops"] > 0);
  double total = 0;
  for (const Json& share : point["prediction"]["time_split"]) total += share.get<double>();
  CHECK(total == Approx(1));
  CHECK(point_of(command) == point);
  CHECK(point_of(command + " --seed 2")["prediction"] != point["prediction"]);
}

TEST_CASE("every release and every correct strategy keeps its invariants on the model", "[model]") {
  const WorkloadSpec& workload = workload_named(GENERATE(from_range(own_workloads())));
  const bool has_writes = is_among(own_settings_of(workload), setting_named("writes"));
  const std::string command =
      fmt::format("compare {} --clients 1,4 --ops 150 --repeat 1 --machine xeon-4s32c{}",
                  workload.name, has_writes ? " --writes 30" : "");
  result_of(command + " --postgres " + join(choices_of(setting::postgres), ","));
  // Each workload has its own strategies tried, and `pgbench` those of all that it is made of.
  for (const Setting* each :
       workload.name == "pgbench" ? own_settings_of(workload) : workload.module.settings) {
    if (each->type == Type::strategy && each->name != "policy")
      result_of(fmt::format("{} --{} all", command, each->name));
  }
}

TEST_CASE("a prediction keeps to ops, duration, rate and think", "[model]") {
  const std::string lock = "run lock --machine graviton2-64c --clients 4 ";
  CHECK(point_of(lock + "--ops 50")["metrics"]["ops"] == 200);
  const Json timed = point_of(lock + "--duration 20ms --think 100us --warmup 1ms");
  CHECK(timed["trials"][0]["seconds"] == 0.02);
  CHECK(throughput_of(timed) == Approx(40'000).epsilon(0.01));
  CHECK(timed["metrics"]["cpu_seconds"] == Approx(0.08).epsilon(0.001));
  const Json paced = point_of(lock + "--rate 1000 --duration 2s --warmup 0");
  CHECK(throughput_of(paced) == Approx(1000).epsilon(0.01));
  CHECK(share_of(paced, "sleeping") > 0.99);
}

TEST_CASE("without a duration, a prediction runs until it has settled", "[model]") {
  const Json point = point_of("run counter --machine graviton2-64c --clients 8");
  CHECK(point["throughput"]["high"].get<double>() < 1.02 * throughput_of(point));
  CHECK(point["warnings"].empty());
}

TEST_CASE("pinning decides how far a line travels", "[model]") {
  const std::string pair = "run counter --counter add --clients 4 --think 100ns" + briefly;
  CHECK(throughput_of(point_of(pair + " --pin compact")) >
        1.3 * throughput_of(point_of(pair + " --pin scatter")));
}

TEST_CASE("stalls take their share of a client's time", "[model]") {
  const std::string lock =
      "run lock --machine graviton2-64c --clients 1 --think 50us --warmup 0 --duration 2s";
  CHECK(throughput_of(point_of(lock + " --stall 1ms --stalls 1000")) ==
        Approx(10'000).epsilon(0.08));
}

TEST_CASE("a ticket lock collapses once its waiters can be preempted", "[model]") {
  const TempFolder folder;
  const std::string spin = "run spin --spinlock ticket --think 2us --warmup 30ms --duration 50ms " +
                           ("--machine " + folder.write("two.toml", two_cpus));
  const Json roomy = point_of(spin + " --hold 2us --clients 2");
  const Json crowded = point_of(spin + " --hold 2us --clients 8");
  CHECK(throughput_of(crowded) < throughput_of(roomy) / 20);
  CHECK(share_of(crowded, "waiting_for_cpu") == Approx(0.75).epsilon(0.01));
  CHECK(roomy["warnings"].empty());
  CHECK(crowded.contains("unsettled"));
}

TEST_CASE("a prediction names the hottest line, and flags false sharing", "[model]") {
  const auto hottest = [](const std::string& arguments) {
    return point_of("run " + arguments + " --clients 16" +
                    briefly)["prediction"]["hottest_lines"][0];
  };
  const Json contended = hottest("counter --counter cas");
  CHECK_THAT(contended["name"].get<std::string>(), Catch::Contains("Counter"));
  CHECK(contended["failed_cas"] > 0);
  CHECK(contended["false_sharing"] == false);
  CHECK(hottest("spin --locks 16 --padding 0")["false_sharing"] == true);
  CHECK(hottest("spin --locks 16 --padding 128")["false_sharing"] == false);

  const std::string table =
      shell("shmlab run spin --locks 16 --padding 0 --clients 16" + briefly).out;
  for (const char* part :
       {"TestSpinLock[", "False sharing", "line transfers", "unchecked estimate"}) {
    CHECK_THAT(table, Catch::Contains(part));
  }
}

TEST_CASE("a lost wake-up on the model is reported as a deadlock", "[model]") {
  std::string race =
      " --shared 0 --clients 2 --think 0 --ops 1 --hold 0,50ns --machine graviton2-64c "
      "--repeat 1 --seed 1";
  for (int seed = 2; seed <= 80; ++seed) race += fmt::format(",{}", seed);
  CHECK_THAT(result_of("compare lock --lwlock no-recheck" + race, 1).dump(),
             Catch::Contains(R"("kind":"deadlock")"));
  result_of("compare lock --lwlock atomic" + race, 0);
}

TEST_CASE("a wrong machine file is refused, with its cause", "[model]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {two_cpus + "sokets = 2", ":3: unknown key"},
      {two_cpus + "sockets = 1.5", "not a whole number"},
      {two_cpus + "keep-chance = 1", "keep-chance: 1 is not between"},
      {two_cpus + "atomic-ns = nan", "atomic-ns"},
      {two_cpus + "line-bytes = 96", "power of two"},
      {two_cpus + "format = 2", "only format 1"},
      {two_cpus + "sockets = 64\ndies-per-socket = 64", "above the limit"},
      {"cores-per-cluster = 2", "handover-cluster-ns is missing"},
  }));
  const TempFolder folder;
  const Outcome outcome = shell("shmlab run lock --machine " + folder.write("bad.toml", text));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains("bad.toml") && Catch::Contains(cause));
  CHECK_THAT(shell("shmlab run lock --machine xeon-4s32").err, Catch::Contains("'xeon-4s32c'"));
}

TEST_CASE("calibrate finds the layout in a latency matrix, however it was saved", "[calibrate]") {
  const TempFolder folder;
  const std::string text = GENERATE(latency_matrix(",", "\n"), latency_matrix(";", "\r\n"),
                                    "Latencies\n\n" + latency_matrix("\t", "\n"));
  REQUIRE(shell(fmt::format("shmlab calibrate --latency {} --output {}",
                            folder.write("it's.csv", text).insert(0, "\"") + "\"",
                            folder.path("m.toml")))
              .status == 0);
  const Machine machine = load_machine(folder.path("m.toml"));
  CHECK(machine.sockets == 2);
  CHECK(machine.cores_per_cluster == 4);
  CHECK(machine.threads_per_core == 2);
  CHECK(machine.handover_cluster_ns == Approx(40).margin(0.3));
  CHECK(machine.handover_remote_ns == Approx(120).margin(0.3));
}

TEST_CASE("calibrate finds the nearest layout, and says how it differs", "[calibrate]") {
  using Latency = int (*)(int, int);  // From the higher CPU and the lower.
  const auto [cpus, latency, flags, layout,
              remark] = GENERATE(table<int, Latency, std::string, std::string, std::string>({
      {16, [](int a, int b) { return a / 4 == b / 4 ? 24
                                     : a < 8        ? 100
                                                    : 240; }, "",
       "2x2x4x1 24 100 240", "given 100 ns only to be like the other groups: 16"},
      {14, [](int a, int b) { return a / 8 == b / 8 ? 45 : 120; }, "", "2x1x7x1 45 0 120",
       "have 6 to 8 CPUs"},
      {8, [](int a, int b) { return a < 4 && a / 2 == b / 2 ? 5 : 40; }, "", "1x1x4x2 40 0 0",
       "which measure 40 ns"},
      {16, [](int a, int b) { return a / 4 == b / 4 ? 18 : 110; }, "", "1x4x4x1 18 110 0",
       "sockets or chiplets"},
      {16, [](int a, int b) { return a / 4 == b / 4 ? 18 : 110; }, " --sockets 2",
       "2x2x4x1 18 110 110", "120 of 120 pairs"},
      {6, [](int a, int b) { return a + b == 3 ? 0 : 50; }, "", "1x1x6x1 50 0 0", "left out: 2"},
      {9, [](int a, int) { return a == 1 ? 20 : 50; }, "", "1x1x9x1 50 0 0",
       "CPUs 0 and 1 measure 20 ns and are given 50"},
  }));
  const bool as_on_screen = GENERATE(false, true);
  std::string text = as_on_screen ? "Num cores: some\n\n" : "";
  for (int cpu = 0; as_on_screen && cpu < cpus; ++cpu) text += fmt::format("{:8}", cpu);
  for (int row = 0; row < cpus; ++row) {
    text += as_on_screen ? fmt::format("\n{:4}", row) : "\n";
    for (int column = 0; column < row; ++column) {
      text += as_on_screen ? fmt::format("{:5}±1", latency(row, column))
                           : fmt::format("{}{}", column > 0 ? "," : "", latency(row, column));
    }
  }
  if (as_on_screen) text += "\n\n    Min  latency: 5.0ns ±0.0 cores: (1,0)";
  CAPTURE(text);
  const TempFolder folder;
  REQUIRE(shell(fmt::format("shmlab calibrate --latency {} --output {}{}", folder.write("m", text),
                            folder.path("m.toml"), flags))
              .status == 0);
  const Machine found = load_machine(folder.path("m.toml"));
  CHECK(fmt::format("{:g}x{:g}x{:g}x{:g} {:g} {:g} {:g}", found.sockets, found.dies_per_socket,
                    found.cores_per_cluster, found.threads_per_core, found.handover_cluster_ns,
                    found.handover_socket_ns, found.handover_remote_ns) == layout);
  CHECK_THAT(found.summary, Catch::Contains(remark));
}

TEST_CASE("calibrate refuses a damaged latency matrix", "[calibrate]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {",,\n40,,\n40,x,\n", "m.csv:3"},
      {",,\n40,,\n40,,\n", "expected 2 times"},
      {",,,\n40,,,\n40,40,,\n", "ends after 3 rows"},
      {",,,,\n10,,,,\n900,14,,,\n300,700,18,,\n100,40,500,22,\n", "no layout"},
      {"just words\n", "no latencies"},
  }));
  const TempFolder folder;
  const Outcome outcome = shell("shmlab calibrate --latency " + folder.write("m.csv", text));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(cause));
}

TEST_CASE("calibrate writes a machine that the model can run", "[calibrate]") {
  const TempFolder folder;
  REQUIRE(shell("shmlab calibrate --output " + folder.path("host.toml")).status == 0);
  const Json point = point_of("run lock --ops 100 --machine " + folder.path("host.toml"));
  CHECK(point["prediction"]["basis"] == "calibrated");
  CHECK(point["prediction"]["cpus"] == std::stoi(shell("nproc").out));
}

}  // namespace shmlab::test
