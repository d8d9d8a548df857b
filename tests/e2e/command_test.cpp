// The shmlab command: lists, scenario files, formats, saving, and reports.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

const std::string quick = " --ops 100 --repeat 1";
const std::string endless = " --ops 100,1000000000000 --clients 1 --repeat 1";

Outcome in(const TempFolder& folder, const std::string& command) {
  return shell("cd " + folder.path() + " && " + command);
}

// A saved result of one point, whose seven trials are within 1% of this rate. As after other
// tools, a count may be spelt 2 or 2.0.
std::string saved(const std::string& lwlock, double rate, const std::string& cpu = "A") {
  Json point = {
      {"workload", "lock"},
      {"engine", "native"},
      {"settings", {{"lwlock", lwlock}, {"clients", lwlock == "cas" ? Json(2) : Json(2.0)}}},
      {"throughput", {{"median", rate}, {"low", rate * 0.99}, {"high", rate * 1.01}}}};
  for (int i = -3; i <= 3; ++i) {
    point["trials"].push_back({{"ops", rate * (1 + i / 300.0)}, {"seconds", 1}});
  }
  return Json{
      {"format", 1}, {"host", {{"cpu", cpu}, {"cpus", 2}}}, {"points", Json::array({point})}}
      .dump(1);
}

const std::string steps = R"toml(title = "<b>bold</b> | *x* [a](b)"
workload = "lock"
[[experiment]]
title = "=SUM(A1), \"quoted\""
clients = [1, 2]
check.ops = 1
published-unit = "ms"
[[experiment.step]]
label = "before"
lwlock = "spinlock"
published = [{clients = 2, value = 300}, {clients = 64, value = 777}]
[[experiment.step]]
label = "after"
lwlock = "cas"
think = "100ns"
published = [{clients = 2, value = 100}]
)toml";

}  // namespace

TEST_CASE("lists are crossed in order, and judged within their groups", "[command]") {
  const Json result = result_of("compare lock --lwlock spinlock,cas --clients 1,2" + quick);
  REQUIRE(result["points"].size() == 4);
  CHECK(result["points"][1]["settings"]["lwlock"] == "spinlock");
  CHECK(result["points"][1]["metrics"]["ops"] == 200);
  CHECK(result["points"][1]["throughput"]["low"].is_null());
  REQUIRE(result["verdicts"].size() == 2);
  CHECK(result["verdicts"][1]["point"] == 3);
  CHECK(result["verdicts"][1]["baseline"] == 1);
  CHECK(result["verdicts"][1]["verdict"] == "same");
}

TEST_CASE("releases are compared although they set more than strategies", "[command]") {
  CHECK(result_of("compare gather --postgres 9.3,18" + quick)["verdicts"].size() == 1);
}

TEST_CASE("a fixed rate is ranked by CPU time, and --rank chooses", "[command]") {
  const std::string command =
      "compare lock --lwlock cas,atomic --rate 100000 --machine xeon-4s32c" + quick;
  CHECK(result_of(command)["verdicts"][0]["metric"] == "cpu");
  CHECK(result_of(command + " --rank ops")["verdicts"][0]["metric"] == "ops");
}

TEST_CASE("a mistake exits 2 and says what was meant", "[command]") {
  const TempFolder folder;
  folder.write("key.toml", "workload = 'lock'\n\nclinets = 2\n");
  folder.write("bare.toml", "workload = 'lock'\nthink = 200ns\n");
  folder.write("cut.json", saved("cas", 1).substr(0, 150));
  folder.write("pages.csv", "1\n2\n");
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"comapre lock", "'compare'"},
      {"run lokc", "'lock'"},
      {"run lock --client 2", "'--clients'"},
      {"run lock --lwlock atomci", "'atomic'"},
      {"run lock --format jsno", "'json'"},
      {"run lock --clients", "needs a value"},
      {"run lock --idle 5", "--idle has no effect"},
      {"run lock --rank thruoghput --ops 1 --repeat 1", "'throughput'"},
      {"run key.toml", "key.toml:3: unknown key"},
      {"run bare.toml", "need quotes"},
      {"list lwlokc", "'lwlock'"},
      {"status --clients 2", "no effect"},
      {"compare lock --shard 0/2", "I/N"},
      {"compare lock --seed $(seq -s, 999) --locks $(seq -s, 999)", "limit of 100000"},
      {"run lock --duration 1h --output none/a.json", "cannot write"},
      {"run buffers --trace pages.csv --output pages.csv", "overwrite"},
      {"report cut.json", "cut short"},
  }));
  const Outcome outcome = in(folder, "shmlab " + arguments);
  CAPTURE(arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE("a scenario is read as people save it, and flags override it", "[command]") {
  const TempFolder folder;
  const std::string file =
      folder.write("a.toml",
                   "\xef\xbb\xbfWorkload = \"Lock\"\r\n\r\nHuge_Pages = 'off'\r\nidle = [1, 2]\r\n"
                   "clients = [1, 2]\r\nlwlock = 'CAS'\r\nduration = '1h'");
  const Json settings = point_of("run " + file + " --clients 3" + quick)["settings"];
  CHECK(settings["clients"] == 3);
  CHECK(settings["lwlock"] == "cas");
  CHECK(settings["huge-pages"] == "off");
}

TEST_CASE("steps carry published figures, and users' text stays text", "[command]") {
  const TempFolder folder;
  folder.write("a.toml", steps);
  const Outcome run = in(folder, "shmlab compare a.toml --output a.json" + quick);
  REQUIRE(run.status == 0);
  CHECK_THAT(run.out, Contains("(published: 3.00x)") && Contains("777 ms"));
  CHECK_THAT(in(folder, "shmlab report a.json --details").out, Contains("100 ms"));
  std::istringstream lines(run.out);
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= 80);
  CHECK(Json::parse(read_file(folder.path("a.json")))["verdicts"].size() == 2);
  CHECK(in(folder, "shmlab report a.json").out == run.out);
  CHECK_THAT(in(folder, "shmlab report a.json --format markdown").out,
             Contains(R"(# &lt;b&gt;bold&lt;/b&gt; \| \*x\* \[a\](b))"));
  CHECK_THAT(in(folder, "shmlab report a.json --format csv").out,
             Contains(R"(,"'=SUM(A1), ""quoted""",)"));

  const Json checked = result_of("check " + folder.path("a.toml") + " --schedules 10");
  REQUIRE(checked["points"].size() == 2);
  CHECK(checked["points"][1]["settings"]["lwlock"] == "cas");
  CHECK(checked["points"][1]["settings"]["ops"] == 1);
}

TEST_CASE("only a step marked wrong may have a violation", "[command]") {
  const TempFolder folder;
  const std::string step = "workload = 'lock'\n[[step]]\nlwlock = 'no-recheck'\n";
  const Outcome excused = shell("shmlab check " + folder.write("a.toml", step + "wrong = true"));
  CHECK(excused.status == 0);
  CHECK_THAT(excused.out, Contains("Expected violation") && Contains("no-recheck (wrong)"));
  CHECK(shell("shmlab check " + folder.write("b.toml", step)).status == 1);
}

TEST_CASE("finished points survive Ctrl-C and a dead daemon", "[command]") {
  const TempFolder folder;
  const bool interrupt = GENERATE(true, false);
  // `script` gives it a terminal, whose progress bar says when the first point is done.
  Started run("cd " + folder.path() + " && script -qefc 'echo $$ > pid; exec shmlab compare lock" +
              endless + " --output a.json' /dev/null < /dev/null");
  REQUIRE(eventually([&] { return run.out().find("1/2 trials") != std::string::npos; }));
  const std::string pid = std::to_string(std::stoi(read_file(folder.path("pid"))));
  REQUIRE(eventually([&] {
    return shell(interrupt ? "kill -INT " + pid
                           : "kill -KILL $(cat /proc/" + pid + "/task/" + pid + "/children)")
               .status == 0;
  }));
  const Outcome outcome = run.wait();
  CHECK(outcome.status == (interrupt ? 130 : 1));
  CHECK_THAT(outcome.out, Contains(" left") && Contains(interrupt ? "interrupted" : "died"));
  CHECK(Json::parse(read_file(folder.path("a.json")))["points"][0]["metrics"]["ops"] == 100);
}

TEST_CASE("a write that falls short is an error, and the old file stays", "[command]") {
  const TempFolder folder;
  CHECK(in(folder, "shmlab run lock --output a.json > /dev/full" + quick).status == 1);
  const std::string old = read_file(folder.path("a.json"));
  CHECK(Json::parse(old)["points"].size() == 1);
  const Outcome limited =
      in(folder, "ulimit -f 1; shmlab report a.json a.json --output a.json >/dev/null");
  CHECK(limited.status == 1);
  CHECK_THAT(limited.err, Contains("cannot write a.json"));
  CHECK(read_file(folder.path("a.json")) == old);
  CHECK(in(folder, "ls -A").out == "a.json\n");
}

TEST_CASE("every output is written, and two may not share a file", "[command]") {
  const TempFolder folder;
  REQUIRE(in(folder, "shmlab run lock --output a.json --output b.csv" + quick).status == 0);
  CHECK(in(folder, "ls -A").out == "a.json\nb.csv\n");
  const std::string old = read_file(folder.path("a.json"));
  const Outcome clash = in(folder, "shmlab run lock --output a.json --timeline ./a.json" + quick);
  CHECK(clash.status == 2);
  CHECK_THAT(clash.err, Contains("a.json"));
  CHECK(read_file(folder.path("a.json")) == old);
}

TEST_CASE("closed standard descriptors do no harm", "[command]") {
  const TempFolder folder;
  const auto [closed, status] =
      GENERATE(table<std::string, int>({{" <&-", 0}, {" 2>&-", 0}, {" <&- >&- 2>&-", 1}}));
  CHECK(in(folder, "shmlab run lock --output a.json" + quick + closed).status == status);
  CHECK(Json::parse(read_file(folder.path("a.json")))["points"][0]["violations"].empty());
}

TEST_CASE("report judges saved results, but never across hosts", "[command]") {
  const TempFolder folder;
  const std::string old = folder.write("old.json", "\xef\xbb\xbf" + saved("cas", 1000));
  const std::string slow = folder.write("slow.json", saved("cas", 800));
  const std::string other = folder.write("other.json", saved("atomic", 2000));
  const std::string far = folder.write("far.json", saved("cas", 2000, "B"));
  const Json verdict = result_of("report " + old + " " + other)["verdicts"][0];
  CHECK(verdict["verdict"] == "faster");
  CHECK(verdict["ratio"] == 2);
  CHECK(result_of("report " + other + " " + far)["verdicts"].empty());
  CHECK(point_of("report " + slow + " --baseline " + old, 1)["change"]["ratio"] == 0.8);
  CHECK(point_of("report " + old + " --baseline " + slow)["change"]["verdict"] == "faster");
  CHECK(shell("shmlab report " + far + " --baseline " + old).status == 2);
}

TEST_CASE("shards run by GNU parallel join into the whole", "[command][shards]") {
  const TempFolder folder;
  const std::string command =
      "compare lock --machine xeon-4s32c --lwlock spinlock,cas --clients 2,4 --ops 200";
  REQUIRE(in(folder,
             "HOME=$PWD parallel shmlab " + command + " --shard {}/3 --output {}.json ::: 1 2 3")
              .status == 0);
  const Json whole = result_of(command);
  const Json joined = in(folder, "cat 3.json 1.json | shmlab report - 2.json --format json").json();
  CHECK(joined["points"] == whole["points"]);
  CHECK(joined["verdicts"] == whole["verdicts"]);
  const Outcome partial = in(folder, "shmlab report 1.json 3.json");
  CHECK(partial.status == 1);
  CHECK_THAT(partial.err, Contains("missing shard 2/3"));
  CHECK_THAT(partial.out, Contains("PREDICTED"));
  CHECK(in(folder, "shmlab report 1.json 1.json").status == 2);
}

TEST_CASE("list describes strategies, and the settings reference is current", "[command]") {
  for (const Json& strategy : result_of("list lwlock")) {
    CHECK(strategy["correct"] == (strategy["name"] != "no-recheck"));
    CHECK(strategy["engines"].size() == (strategy["name"] == "pthread" ? 1 : 3));
  }
  for (const char* topic : {"workloads", "studies", "machines", "settings", "postgres"}) {
    for (const Json& entry : result_of(std::string("list ") + topic)) CHECK(entry["summary"] != "");
  }
  INFO("run: build/shmlab list settings --format markdown > docs/settings.md");
  const bool current = shell("shmlab list settings --format markdown").out ==
                       read_file(source_path("docs/settings.md"));
  CHECK(current);
}

}  // namespace shmlab::test
