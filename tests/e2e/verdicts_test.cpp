// When a verdict is given, which way it goes, and what is said in its place.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

const std::string modelled = " --machine xeon-4s32c";

Json verdict_of(const std::string& arguments) {
  return result_of("compare " + arguments).at("verdicts").at(0);
}

// Requires that the last point has no verdict.
std::string why_unjudged(const std::string& arguments) {
  const Json result = result_of("compare " + arguments);
  REQUIRE(result["verdicts"].empty());
  const Json& point = result["points"].back();
  CHECK(std::ranges::count(point["warnings"], point.at("unjudged")) == 1);
  return point["unjudged"];
}

}  // namespace

TEST_CASE("two seeds do not give opposite verdicts on a tail", "[verdicts]") {
  const std::string rivals = "lock --lwlock atomic,cas --clients 8 --rank p99 --duration 2ms";
  const Json first = verdict_of(rivals + modelled + " --seed 3");
  const Json other = verdict_of(rivals + modelled + " --seed 4");
  CHECK(first["low"] <= other["high"]);
  CHECK(other["low"] <= first["high"]);
  CHECK((first["verdict"] == other["verdict"] || first["verdict"] == "same" ||
         other["verdict"] == "same"));
}

TEST_CASE("an interval covers a second steady state", "[verdicts]") {
  const std::string counter = "run counter --counter cas --clients 16" + modelled;
  const Json first = point_of(counter)["throughput"];
  const Json other = point_of(counter + " --seed 2")["throughput"];
  CHECK(first["low"] <= other["high"]);
  CHECK(other["low"] <= first["high"]);
  CHECK(first["high"].get<double>() > 1.005 * first["low"].get<double>());
}

TEST_CASE("each of a prediction's runs warms its pool differently", "[verdicts]") {
  const Json point =
      point_of("run buffers --clients 1 --duration 1us --warmup 0 --repeat 4" + modelled);
  const Json& interval = point["intervals"]["usage_count_2"];
  CHECK(interval["high"].get<double>() - interval["low"].get<double>() > 10);
  CHECK(point["intervals"]["cas_retries"] == Json{{"low", 0}, {"high", 0.75}});
}

TEST_CASE("a prediction that has not settled names the duration that it needs", "[verdicts]") {
  const std::string rivals = "spin --spinlock ttas,ticket --clients 8 --hold 100us" + modelled;
  CHECK_THAT(why_unjudged(rivals + " --duration 1ms"),
             Catch::Contains("had not settled") && Catch::Contains("--duration"));
  const Json point = result_of("compare " + rivals + " --duration 1ms")["points"][1];
  const std::string needed = point["unsettled"]["duration_needed"];
  CHECK_FALSE(
      result_of("compare " + rivals + " --duration " + needed)["points"][1].contains("unsettled"));
}

TEST_CASE("a difference finer than the model resolves has a ratio but no winner", "[verdicts]") {
  const Json verdict =
      verdict_of("counter --counter locked,add --clients 1 --think 100ns" + modelled);
  CHECK(verdict["low"] > 1);
  CHECK(verdict["high"] < 1.3);
  CHECK(verdict["verdict"] == "same");
  CHECK_THAT(verdict["reason"], Catch::Contains("finer than the model resolves"));
}

TEST_CASE("more commits are better, whatever each window's length", "[verdicts]") {
  const std::string rivals = "snapshot --procarray plain,dense --writes 50 --clients 16" + modelled;
  const Json by_xids = verdict_of(rivals + " --rank xids");
  CHECK(by_xids["verdict"] == "faster");
  CHECK(by_xids["ratio"] == Approx(verdict_of(rivals)["ratio"].get<double>()).epsilon(0.1));
}

TEST_CASE("giving up is no acquisition", "[verdicts]") {
  const Json point = point_of(
      "run spin --spinlock ticket --conditional 100 --clients 8 --ops 500 --repeat 1" + modelled);
  CHECK(point["metrics"]["give_ups"] > 0);
  CHECK(point["metrics"]["ops"] == point["locks"][0]["acquires"]);
}

TEST_CASE("what cannot be judged says why", "[verdicts]") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"lock --lwlock cas,atomic --think 1s --warmup 1ms --duration 1ms", "no operation"},
      {"spin --spinlock tas,ttas --hold 1ms --rate 5000 --duration 100ms", "did not keep up"},
      {"lock --lwlock cas,atomic --ops 100 --stall 1ms", "less than one stall"},
      {"lock --lwlock cas,atomic --ops 20 --rank p999", "too few samples"},
      {"buffers --sweep spinlock,atomic --ops 50 --rank buffers_dirty", "neither more nor less"},
  }));
  CHECK_THAT(why_unjudged(arguments + modelled), Catch::Contains(cause));
}

TEST_CASE("a misspelt metric is refused before anything runs", "[verdicts]") {
  const std::string flag = GENERATE("--rank", "--columns");
  const Outcome outcome =
      Started("exec shmlab compare lock --lwlock cas,atomic --duration 600s " + flag + " p98")
          .wait(60);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains("p98"));
}

TEST_CASE("a point that has stopped settling or keeping up is still a regression", "[verdicts]") {
  const TempFolder folder;
  Json result = result_of("run lock --rate 100000 --duration 20ms" + modelled);
  const std::string old = folder.write("old.json", result.dump());
  Json& point = result["points"][0];
  for (Json& rate : point["throughput"]) rate = rate.get<double>() / 2;
  point["unsettled"] = {{"cause", "it drifted"}, {"duration_needed", "1s"}};
  const Json judged =
      result_of("report " + folder.write("new.json", result.dump()) + " --baseline " + old, 1);
  CHECK(judged["points"][0]["change"]["metric"] == "throughput");
  CHECK(judged["points"][0]["change"]["ratio"] == Approx(0.5));
}

TEST_CASE("a baseline's points that have vanished are named", "[verdicts]") {
  const TempFolder folder;
  const std::string counter = "shmlab compare counter --ops 200" + modelled;
  const Outcome outcome =
      shell(fmt::format("cd {0}; {1} --clients 1,2,3 --output old.json && {1} --clients 1,2 "
                        "--output new.json && shmlab report new.json --baseline old.json",
                        folder.path(), counter));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out + outcome.err,
             Catch::Contains("1 of the 3 points") && Catch::Contains("clients=3"));
}

}  // namespace shmlab::test
