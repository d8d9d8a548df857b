// What a comparison says by default.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "config/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;
using Trials = std::vector<double>;

std::string unwrapped(const std::string& text) {
  return std::regex_replace(text, std::regex("\\s+"), " ");
}

// A measured result whose trials have these rates, with no saved verdicts.
Json with_rates(const std::string& lists, const std::vector<Trials>& rates) {
  Json result = result_of("compare lock --ops 10 --repeat 1 " + lists);
  REQUIRE(result["points"].size() == rates.size());
  result["verdicts"] = nullptr;
  for (size_t index = 0; index < rates.size(); ++index) {
    Json& point = result["points"][index];
    Trials sorted = rates[index];
    std::ranges::sort(sorted);
    point["throughput"] = {
        {"median", sorted[sorted.size() / 2]}, {"low", sorted.front()}, {"high", sorted.back()}};
    point["trials"] = point["warnings"] = Json::array();
    for (const double rate : rates[index])
      point["trials"].push_back({{"ops", rate}, {"seconds", 1}});
  }
  return result;
}

Trials steady(double rate) { return {rate, rate * 1.001, rate * 0.999}; }

Outcome report(const Json& result, const std::string& flags = "") {
  const TempFolder folder;
  return shell(
      fmt::format("shmlab report {} {}", folder.write("result.json", result.dump()), flags));
}

std::string words_of(const Json& result, const std::string& flags = "") {
  return unwrapped(report(result, flags).out);
}

void check_fits_a_mail(const std::string& text) {
  CAPTURE(text);
  const std::vector<std::string> lines = split_outside(trim(text), '\n');
  CHECK(lines.size() <= 30);
  CHECK_FALSE(std::regex_search(text, std::regex("[^\n]{73}")));
}

}  // namespace

TEST_CASE("five releases at seven client counts fit in a mail", "[answer][docs]") {
  const Outcome outcome = shell(
      "shmlab compare pgbench --postgres 9.4,9.6,14,18,best --clients 1,8,32,64,128,192,384 "
      "--machine epyc-2s192c");
  check_fits_a_mail(outcome.out);
  CHECK(outcome.err.empty());
  CHECK_THAT(unwrapped(outcome.out),
             Catch::StartsWith("PREDICTED for epyc-2s192c: best is faster than 9.4") &&
                 Contains("9.4: peaks at") && Contains("ProcArray's spinlock") &&
                 Contains("not a release") && Contains("median error") &&
                 Contains("shmlab " SHMLAB_VERSION));
}

TEST_CASE("the answer covers every client count, and each curve's bend", "[answer]") {
  const Json result =
      with_rates("--lwlock spinlock,cas,atomic --clients 1,2,4,8",
                 {steady(1000), steady(2000), steady(1500), steady(500),     // spinlock
                  steady(500), steady(2000), steady(3000), steady(4000),     // cas
                  steady(1000), steady(2000), steady(2010), steady(2020)});  // atomic
  CHECK_THAT(words_of(result),
             Contains("cas is faster than spinlock from 4 clients, by up to 8.00x at 8 clients, "
                      "but slower at 1 client, at 0.500x. Also faster: atomic.") &&
                 Contains("clients spinlock cas atomic 1 1.00k 500 0.500x 1.00k same") &&
                 Contains("spinlock: peaks at 2") && Contains("cas: rises to 8") &&
                 Contains("atomic: flat from 2"));
  CHECK_THAT(words_of(with_rates("--clients 1,2,4", {steady(1000), steady(2000), steady(500)})),
             Contains("throughput peaks at 2 clients, with 2.00k acquisitions a second, and falls "
                      "to 0.250x of that at 4 clients"));
  CHECK_THAT(words_of(with_rates("--think 100ns,1us", {steady(3000), steady(1000)})),
             Contains("think 1us is slower than think 100ns, at 0.333x"));
}

TEST_CASE("figures agree with the paired ratio, and no ratio stands beside an unclear verdict",
          "[answer]") {
  // Round by round the second is about 0.8 of the first, but its median is 0.70 of the other's.
  const Trials drifting = {1000, 2000, 3000, 4000, 5000, 6000, 7000};
  const Trials behind = {800, 1600, 2400, 2800, 4000, 4800, 5600};
  const Trials wild = {100, 90000, 300, 80000, 5200, 70000, 50};
  const Json result =
      with_rates("--lwlock spinlock,cas,atomic,xadd", {drifting, behind, drifting, wild});
  const std::string words = words_of(result);
  CHECK_THAT(words, Contains("spinlock 4.00k cas 3.20k 0.800x atomic 4.00k same") &&
                        Contains("noisy") &&
                        Contains("no difference: atomic; too noisy to say: xadd") &&
                        Contains("times their paired ratio"));
  const std::string details = words_of(result, "--details");
  CHECK_THAT(details, Contains("cas 3.20k 100% 2.80k"));
  CHECK_FALSE(std::regex_search(details, std::regex("\\dx (same|no difference|noisy|too noisy)")));
}

TEST_CASE("a figure without a verdict is not talked away", "[answer]") {
  Json result = with_rates(
      "--lwlock spinlock,cas --clients 1,2,4",
      {steady(1000), steady(1000), steady(1000), steady(1000), steady(1000), steady(9000)});
  result["points"][5]["unsettled"] = {{"cause", "its throughput was still rising"},
                                      {"duration_needed", "2s"}};
  CHECK_THAT(words_of(result),
             Contains("at the 2 of 3 points that can be judged") &&
                 Contains("cas: unclear past 2") &&
                 Contains("* cas at 4 clients: not settled, so no verdict; give --duration 2s"));
}

TEST_CASE("the answer says who missed the rate, and which report changed the question",
          "[answer]") {
  const std::string paced =
      "shmlab compare lock --lwlock spinlock,atomic --shared 100 --clients 8 --rate 2000000 "
      "--machine xeon-4s32c";
  CHECK_THAT(unwrapped(shell(paced).out),
             Contains(": spinlock did not keep up with the rate;") && Contains("throughput"));
  const Json result = with_rates("--lwlock cas,atomic", {steady(1000), steady(2000)});
  CHECK_THAT(words_of(result, "--rank fairness"), Catch::EndsWith("--rank fairness "));
}

TEST_CASE("a baseline with other settings is refused, with one that differs", "[answer]") {
  const TempFolder folder;
  const std::string old =
      folder.write("old.json", with_rates("--clients 2", {steady(1000)}).dump());
  CHECK_THAT(report(with_rates("--clients 4", {steady(1000)}), "--baseline " + old).err,
             Contains("clients=2, not 4"));
}

TEST_CASE("the answer does not pass over a baseline that failed", "[answer]") {
  Json result = with_rates("--lwlock spinlock,cas --clients 1,2", std::vector(4, steady(1000)));
  result["points"][1]["violations"] = Json::array({{{"kind", "deadlock"}, {"message", "stuck"}}});
  CHECK_THAT(words_of(result),
             Contains(": spinlock at 2 clients FAILED; cas does not clearly differ"));
}

TEST_CASE("a warning is said once, with its points and its experiment", "[answer]") {
  Json result = with_rates("--lwlock spinlock,cas --clients 1,8,16", std::vector(6, steady(1000)));
  result["experiments"][0]["title"] = "First";
  for (const int point : {1, 2, 4}) result["points"][point]["warnings"] = {"the lights went out"};
  const std::string warning = "cas at 8 clients; spinlock from 8: the lights went out";
  const Outcome table = report(result);
  CHECK_THAT(unwrapped(table.out), Contains("16 1.00k * 1.00k same * " + warning));
  CHECK(table.out.find("lights") == table.out.rfind("lights"));
  CHECK(table.err.empty());
  CHECK_THAT(report(result, "--format json").err, Contains("in \"First\", " + warning));
}

TEST_CASE("sizes and hot lines are in the user's words", "[answer]") {
  const TempFolder folder;
  const std::string saved = folder.path("saved.json");
  shell("shmlab compare buffers --buffers 1MB..4MB --pages 512 --ops 100 --repeat 2 --output " +
        saved);
  CHECK_THAT(unwrapped(shell("shmlab report --details " + saved).out),
             Contains("ratio to buffers 1MB") && Contains(" 2MB ") && Contains("pages=512"));
  CHECK(Json::parse(read_file(saved))["points"][0]["settings"]["buffers"] == 128);

  // This machine's lines are 128 bytes, so `state` shares its sixteenth of one with another field.
  const std::string run =
      "run pgbench --postgres 14 --clients 16 --scale 1 --duration 1ms --repeat 1 --machine "
      "xeon-4s32c";
  CHECK_THAT(shell("shmlab " + run).out,
             Contains("the root of the accounts index (state)") && !Contains("BufferDesc["));
}

TEST_CASE("files go by what tells them apart", "[answer]") {
  const TempFolder folder;
  shell(fmt::format("cd {}; mkdir old new; seq 50 >old/pages.txt; seq 60 >new/pages.txt",
                    folder.path()));
  const std::string words =
      unwrapped(shell(fmt::format("shmlab compare buffers --repeat 1 --trace {},{}",
                                  folder.path("old/pages.txt"), folder.path("new/pages.txt")))
                    .out);
  CHECK_THAT(words, Contains("trace throughput old/pages.txt ") && Contains(" new/pages.txt "));
}

TEST_CASE("run leaves out zeros and idle settings, and --details has them", "[answer]") {
  const std::string run = "shmlab run pgbench --scale 1 --ops 20 --machine xeon-4s32c";
  CHECK_THAT(shell(run).out, Contains("scale=1") && Contains("hits") && !Contains("evictions") &&
                                 !Contains("wal-insert"));
  CHECK_THAT(shell(run + " --details").out, Contains("evictions") && Contains("wal-insert"));
}

TEST_CASE("a story decodes flags, names its processes, and ends in a whole command", "[answer]") {
  const Outcome outcome =
      shell("shmlab check lock --lwlock cas,no-recheck --shared 0,50 --schedules 500");
  CHECK_THAT(outcome.out, Contains("exclusive|release_ok") && Contains("Proc[1] is client 0"));
  std::smatch command;
  REQUIRE(std::regex_search(outcome.out, command, std::regex("again:\n((.*\\\\\n)*.*)")));
  CHECK_THAT(unwrapped(command[1]), Contains("check lock --lwlock no-recheck --shared 0 "));
  const Outcome replayed = shell(command[1]);
  CHECK(replayed.status == 1);
  CHECK_THAT(replayed.out, Contains("replay") && Contains("lost wake-up"));
}

}  // namespace shmlab::test
