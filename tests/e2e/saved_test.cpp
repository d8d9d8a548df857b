// What saved results carry, and that those of released versions still open.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

std::string released(const std::string& name) { return source_path("tests/released/" + name); }

// Two points of a workload that this build lacks. The second has twice the `parcels`.
Json foreign_result(const std::string& better) {
  Json result = Json::parse(read_file(released("predicted.json")));
  const Json parcels = {
      {"name", "parcels"}, {"unit", "bytes"}, {"better", better}, {"heading", "weight"}};
  result["workloads"]["post"] = {
      {"operation", "round"}, {"columns", {"parcels"}}, {"metrics", {parcels}}};
  for (int count = 1; Json & point : result["points"]) {
    point["workload"] = "post";
    point["metrics"]["parcels"] = 2048 * count++;
  }
  return result;
}

}  // namespace

TEST_CASE("results of 0.1.0 open whole, in every format", "[saved]") {
  const std::string file = released(GENERATE("measured.json", "predicted.json", "checked.json"));
  const Json before = Json::parse(read_file(file)).flatten();
  const Json after = result_of("report " + file).flatten();
  for (const auto& [path, value] : before.items()) {
    CAPTURE(file, path);
    CHECK(after.value(path, Json("missing")) == value);
  }
  for (const std::string format : {"table", "csv", "markdown", "html"}) {
    CHECK(shell("shmlab report " + file + " --format " + format).status == 0);
  }
}

TEST_CASE("a result of 0.1.0 gets this build's units and directions", "[saved]") {
  const std::string report = "report " + released("measured.json");
  const Json result = result_of(report + " --rank latch_sets");
  CHECK(result["points"][1]["metrics"]["latch_sets"] <
        result["points"][0]["metrics"]["latch_sets"]);
  CHECK(result["verdicts"][0]["ratio"] > 1);
  CHECK_THAT(shell("shmlab " + report + " --columns bytes").out, Contains("39.1kB"));
}

TEST_CASE("a metric means what its result declares, whatever its name", "[saved]") {
  const TempFolder folder;
  const auto report = [&](const std::string& better) {
    return "report " + folder.write("a.json", foreign_result(better).dump()) + " --rank parcels";
  };
  CHECK(result_of(report("more"))["verdicts"][0]["ratio"] == 2);
  CHECK(result_of(report("less"))["verdicts"][0]["ratio"] == 0.5);
  CHECK_THAT(shell("shmlab " + report("more")).out, Contains("4.00kB") && Contains("post, weight"));
  CHECK_THAT(shell("shmlab " + report("more") + " --rank throughput").out,
             Contains("rounds a second"));

  const Json unjudged = result_of(report("neither"));
  CHECK(unjudged["verdicts"].empty());
  CHECK_THAT(unjudged["points"][1]["warnings"][0].get<std::string>(), Contains("no verdict"));
  const Json again =
      result_of("report " + folder.write("b.json", unjudged.dump()) + " --rank throughput");
  CHECK(again["verdicts"].size() == 1);
  CHECK(again["points"][1]["warnings"].empty());
}

TEST_CASE("a result declares every metric that it has", "[saved]") {
  for (const std::string& workload : own_workloads()) {
    const Json result = result_of("run " + workload + " --ops 300 --repeat 1");
    const Json& declared = result["workloads"][workload]["metrics"];
    for (const auto& metric : result["points"][0]["metrics"].items()) {
      CAPTURE(workload, metric.key());
      const auto is_it = [&](const Json& each) { return each["name"] == metric.key(); };
      CHECK(std::count_if(declared.begin(), declared.end(), is_it) == 1);
    }
  }
}

TEST_CASE("a result whose points have been edited is judged again", "[saved]") {
  const TempFolder folder;
  Json result = Json::parse(read_file(released("predicted.json")));
  result["points"].erase(0);
  const Json judged = result_of("report " + folder.write("a.json", result.dump()));
  CHECK(judged["points"].size() == 1);
  CHECK(judged["verdicts"].empty());
}

TEST_CASE("a damaged result is refused, with the place", "[saved]") {
  const TempFolder folder;
  const auto [pointer, value, message] = GENERATE(table<std::string, std::string, std::string>({
      {"/points/1/metrics/ops", "\"many\"", "points[1].metrics.ops must be a number"},
      {"/points/0/throughput/median", "-5",
       "points[0].throughput.median must be a number, 0 or more, not -5"},
      {"/points/0/locks", "{}", "points[0].locks must be a list"},
      {"/points/0/engine", "\"steam\"", "one of native, model, checker"},
      {"/points/0/experiment", "7", "no experiment 7"},
      {"/points/0/host", "0", "no host 0"},
      {"/format", "2", "reads format 1"},
      {"/notes", std::string(100, '[') + std::string(100, ']'), "nested too deeply"},
  }));
  Json result = Json::parse(read_file(released("predicted.json")));
  result[Json::json_pointer(pointer)] = Json::parse(value);
  const Outcome outcome = shell("shmlab report " + folder.write("a.json", result.dump()));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("a.json") && Contains(message));
}

TEST_CASE("a fault in the JSON itself is named by its line", "[saved]") {
  const TempFolder folder;
  const std::string whole = Json::parse(read_file(released("checked.json"))).dump() + "\n";
  const auto error_in = [&](const std::string& text) {
    return shell("shmlab report " + folder.write("a.json", text)).err;
  };
  CHECK_THAT(error_in(whole + "{\n\"format\": 1,,\n}\n"), Contains("a.json:3: syntax error"));
  CHECK_THAT(error_in(whole + "done\n"), Contains("a.json:2: expected a result"));
  CHECK_THAT(error_in("{\"format\": 1e999}\n"), Contains("a.json:1: number overflow"));
  CHECK_THAT(error_in("{\"a\":" + std::string(1'000'000, '[')), Contains("cut short"));
}

}  // namespace shmlab::test
