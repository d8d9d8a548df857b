#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "config/settings/table.hpp"
#include "shm/core/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

// Also requires that the run had no violation.
Json metrics_of(const std::string& arguments) {
  return point_of("run " + arguments + " --repeat 1")["metrics"];
}

std::vector<std::string> correct_values(std::string_view setting) {
  std::vector<std::string> values;
  for (const Strategy& strategy : strategies_of(setting)) {
    if (strategy.correct) values.emplace_back(strategy.name);
  }
  return values;
}

std::vector<int> skewed_trace(int length) {
  Random random(7);
  std::vector<int> pages;
  for (int index = 0; index < length; ++index) pages.push_back(random.below(1 + random.below(400)));
  return pages;
}

std::string lines_of(const std::vector<int>& pages) {
  std::string text;
  for (const int page : pages) text += std::to_string(page) + "\n";
  return text;
}

// The clock sweep as a textbook has it.
int expected_hits(const std::vector<int>& trace, size_t buffer_count) {
  std::vector<int> ring;
  std::map<int, int> usage;
  size_t hand = 0;
  int hits = 0;
  for (const int page : trace) {
    if (usage.contains(page)) {
      usage[page] = std::min(usage[page] + 1, 5);
      ++hits;
      continue;
    }
    if (ring.size() < buffer_count) {
      ring.push_back(page);
    } else {
      for (; usage[ring[hand]]-- > 0; hand = (hand + 1) % buffer_count) continue;
      usage.erase(ring[hand]);
      ring[hand] = page;
      hand = (hand + 1) % buffer_count;
    }
    usage[page] = 1;
  }
  return hits;
}

using Choice = std::pair<std::string, std::string>;  // A setting and its value.
using Pairs = std::set<std::pair<Choice, Choice>>;

Pairs pairs_in(const std::vector<Choice>& choices) {
  Pairs pairs;
  for (const Choice& first : choices) {
    for (const Choice& second : choices) {
      if (first.first < second.first) pairs.emplace(first, second);
    }
  }
  return pairs;
}

// A few command lines that between them have every pair of the pool's strategies.
std::vector<std::string> covering_flags() {
  std::map<std::string, std::vector<std::string>> values = {{"partitions", {"1", "16", "128"}},
                                                            {"hash-freelists", {"1", "32"}}};
  for (const char* setting : {"sweep", "freelist", "header", "mapping", "alloc", "bgwriter"}) {
    values[setting] = correct_values(setting);
  }
  std::vector<Choice> all;
  for (const auto& [setting, names] : values) {
    for (const std::string& name : names) all.emplace_back(setting, name);
  }
  const std::pair<Choice, Choice> refused = {{"bgwriter", "reclaimer"}, {"freelist", "none"}};
  Pairs missing = pairs_in(all);
  missing.erase(refused);

  std::vector<std::string> lines;
  for (Random random(1); !missing.empty();) {
    std::vector<Choice> best;
    ptrdiff_t best_gain = 0;
    for (int attempt = 0; attempt < 100 || best.empty(); ++attempt) {
      std::vector<Choice> choices;
      for (const auto& [setting, names] : values) {
        choices.emplace_back(setting, names[random.below(names.size())]);
      }
      const Pairs pairs = pairs_in(choices);
      const ptrdiff_t gain =
          std::ranges::count_if(pairs, [&](const auto& pair) { return missing.contains(pair); });
      if (gain <= best_gain || pairs.contains(refused)) continue;
      best = choices;
      best_gain = gain;
    }
    for (const auto& pair : pairs_in(best)) missing.erase(pair);
    std::string& line = lines.emplace_back();
    for (const auto& [setting, name] : best) line += " --" + setting + " " + name;
  }
  return lines;
}

}  // namespace

TEST_CASE("one client's hits are those of a plain clock, whatever the strategies", "[buffers]") {
  const TempFolder folder;
  const std::vector<int> trace = skewed_trace(5000);
  const std::string file = folder.write("trace", lines_of(trace));
  const int buffers = GENERATE(16, 101);
  const std::string lists =
      GENERATE("--sweep lwlock,spinlock,atomic-modulo,slow-path,atomic,cas,batched",
               "--freelist trylock,lock-free,none",
               "--mapping lock-free --alloc two-locks,victim-first", "--postgres 9.4,19");
  const Json result = result_of("compare buffers --clients 1 --repeat 1 --trace " + file +
                                " --buffers " + std::to_string(buffers) + " " + lists);
  const int hits = expected_hits(trace, static_cast<size_t>(buffers));
  for (const Json& point : result["points"]) {
    CAPTURE(point["settings"].dump());
    CHECK(point["metrics"]["hits"] == hits);
    CHECK(point["metrics"]["misses"] == 5000 - hits);
    CHECK(point["metrics"]["evictions"] == 5000 - hits - buffers);
  }
}

TEST_CASE("clients share a trace, and read each page of it once", "[buffers]") {
  const TempFolder folder;
  const std::vector<int> trace = skewed_trace(3001);
  const std::string mapping = GENERATE(from_range(correct_values("mapping")));
  const Json metrics =
      metrics_of("buffers --clients 8 --buffers 1000 --read-time 100us --mapping " + mapping +
                 " --trace " + folder.write("trace", lines_of(trace)));
  const size_t distinct = std::set(trace.begin(), trace.end()).size();
  CHECK(metrics["ops"] == 3001);
  CHECK(metrics["misses"] == distinct);
  CHECK(metrics["hits"] == 3001 - distinct);
}

TEST_CASE("every pair of strategies keeps the invariants in a crowded pool", "[buffers]") {
  const std::string flags = GENERATE(from_range(covering_flags()));
  CAPTURE(flags);
  // A write sleeps, so that clients meet each other in mid-request even on one CPU.
  const Json metrics = metrics_of(
      "buffers --clients 16 --buffers 32 --pages 96 --writes 20 --drops 10 --cleanups 2 --ops 1000 "
      "--think 0 --read-time 0 --write-time 25us --bgwriters 2 --bgwriter-delay 1ms "
      "--checkpoint-interval 5ms" +
      flags);
  CHECK(metrics["hits"].get<int>() + metrics["misses"].get<int>() == 16000);
  CHECK(metrics["evictions"] > 0);
  CHECK(metrics["pages_dropped"] > 0);
  CHECK(metrics["writes_by_backends"] > 0);
}

TEST_CASE("the hand's books stay right across 2^32", "[buffers]") {
  const std::string sweep = GENERATE(from_range(correct_values("sweep")));
  const Json metrics = metrics_of(
      "buffers --clients 4 --buffers 37 --ops 3000 --read-time 0 --bgwriter-delay 100us "
      "--hand-start 4294966295 --sweep " +
      sweep);
  CHECK(metrics["ticks"] > 10000);
}

TEST_CASE("a pool that its clients can pin whole is refused, and one more buffer is enough",
          "[buffers]") {
  const std::string sweep = GENERATE(from_range(correct_values("sweep")));
  const std::string run =
      "run buffers --clients 20 --writes 0 --read-time 1ms --ops 20 --repeat 1 --sweep " + sweep;
  const Outcome refused = shell("shmlab " + run + " --buffers 19");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Catch::Contains("buffers: 19 are too few"));
  CHECK(point_of(run + " --buffers 20")["metrics"]["ops"] == 400);
}

TEST_CASE("a reclaimer without a freelist is refused", "[buffers]") {
  const Outcome outcome = shell("shmlab run buffers --bgwriter reclaimer --freelist none");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains("fill the freelist"));
}

TEST_CASE("a large scan keeps to its ring", "[buffers]") {
  const std::string scan = "buffers --clients 1 --pattern scan --read-time 0 --write-time 0 ";
  CHECK(metrics_of(scan + "--pages 16693 --ops 16693")["buffers_used"] == 94);
  CHECK(metrics_of(scan + "--pages 16693 --ops 999 --postgres 17")["buffers_used"] == 32);
  CHECK(metrics_of(scan + "--pages 4096 --ops 5000")["buffers_used"] == 4096);
  CHECK(metrics_of(scan + "--ops 5000 --access-strategy normal")["buffers_used"] == 5000);
  CHECK(metrics_of(scan + "--ops 5000 --writes 100")["buffers_used"] == 5000);
  const Json load = metrics_of(scan + "--ops 5000 --writes 100 --access-strategy bulk-write");
  CHECK(load["buffers_used"] == 2048);
  CHECK(load["writes_by_backends"] == 5000 - 2048);
}

TEST_CASE("a preloaded pool has the file's usage counts and dirty flags", "[buffers]") {
  const TempFolder folder;
  const std::string file = folder.write(
      "cache.csv",
      "bufferid,relfilenode,reltablespace,reldatabase,relforknumber,relblocknumber,isdirty,"
      "usagecount,pinning_backends\n"
      "1,9,1663,5,0,0,f,5,0\n2,9,1663,5,0,1,t,2,0\n3,9,1663,5,0,2,t,2,0\n4,,,,,,,,\n");
  const std::string run = "buffers --clients 1 --ops 1 --pattern hot --preload " + file;
  const Json metrics = metrics_of(run);
  CHECK(metrics["hits"] == 1);
  CHECK(metrics["buffers_used"] == 3);
  CHECK(metrics["buffers_dirty"] == 2);
  CHECK(metrics["usage_count_2"] == 2);
  CHECK(shell("shmlab run " + run + " --buffers 2").status == 2);
}

TEST_CASE("a prewarmed pool behaves from the start as it does much later", "[buffers]") {
  const std::string run =
      "buffers --clients 1 --buffers 20000 --pages 200000 --pattern zipf "
      "--think 0 --read-time 0 --prewarm on --ops ";
  const Json early = metrics_of(run + "15000");
  const Json late = metrics_of(run + "1000000");
  CHECK(early["hit_ratio"].get<double>() == Approx(late["hit_ratio"].get<double>()).margin(0.015));
  CHECK(early["ticks_per_allocation"].get<double>() ==
        Approx(late["ticks_per_allocation"].get<double>()).epsilon(0.1));
}

// The model's clock is virtual, so these counts do not depend on the host's load.
TEST_CASE("background processes take work off the backends", "[buffers]") {
  const std::string run =
      "buffers --machine xeon-4s32c --clients 2 --buffers 4000 --writes 50 --think 20us "
      "--duration 100ms --bgwriter-delay 5ms ";
  const Json alone = metrics_of(run + "--bgwriter off");
  CHECK(alone["writes_by_bgwriter"] == 0);
  const Json one = metrics_of(run);
  CHECK(one["writes_by_bgwriter"] > 1000);
  CHECK(one["writes_by_bgwriter"] <= 2100);  // At most 100 in each round.
  const Json four = metrics_of(run + "--bgwriters 4 --sweep " + GENERATE("atomic", "partitioned"));
  CHECK(four["writes_by_backends"].get<double>() < 0.1 * alone["writes_by_backends"].get<double>());

  const Json reclaimed = metrics_of(run + "--bgwriter reclaimer");
  CHECK(reclaimed["freelist_allocations"].get<double>() > 0.8 * reclaimed["misses"].get<double>());
  const Json checkpointed = metrics_of(run + "--pages 500 --checkpoint-interval 20ms");
  CHECK(checkpointed["checkpoints"] >= 3);
  CHECK(checkpointed["writes_by_checkpointer"] > 1000);
}

TEST_CASE("an idle bgwriter hibernates, and an allocation wakes it", "[buffers]") {
  const std::string sweep = GENERATE("lwlock", "spinlock", "slow-path", "atomic", "partitioned");
  // A miss every 10 rounds. Left to itself, the bgwriter would wake only 6 times in these 300.
  const Json metrics = metrics_of(
      "buffers --machine xeon-4s32c --clients 1 --buffers 120 --rate 0.01 --ops 30 "
      "--bgwriter-delay 10s --sweep " +
      sweep);
  CHECK(metrics["bgwriter_hibernations"] >= 20);
}

TEST_CASE("pgbench makes as many accesses and snapshots as a real server", "[buffers][pgbench]") {
  // From tests/bench/postgres_counts.sh, on PostgreSQL 15.
  const auto [arguments, accesses, snapshots, tolerance] =
      GENERATE(table<std::string, double, int, double>({
          {"--scale 1", 3, 2, 0},
          {"--scale 10", 4, 2, 0},
          {"--scale 1000", 5, 2, 0},
          {"--scale 1 --script tpcb-like", 15.3, 10, 0.05},
          {"--scale 10 --script tpcb-like", 17.9, 10, 0.05},
      }));
  const Json metrics = metrics_of("pgbench --clients 1 --ops 900 --commit-time 0 " + arguments);
  CHECK(metrics["ops"] == 900);
  CHECK(metrics["accesses_per_transaction"].get<double>() == Approx(accesses).epsilon(tolerance));
  CHECK(metrics["snapshots_per_transaction"] == snapshots);
}

TEST_CASE("tpcb-like holds its rows until commit, and shares WAL flushes", "[buffers][pgbench]") {
  const std::string run =
      "run pgbench --script tpcb-like --clients 16 --ops 10 --think 0 --commit-time 2ms --repeat 1";
  const Json one_branch = point_of(run + " --scale 1");
  CHECK(one_branch["metrics"]["wal_flushes"] == 160);
  CHECK(one_branch["locks"][0]["name"] == "transactionid");
  CHECK(point_of(run + " --scale 1000")["metrics"]["wal_flushes"] < 120);
}

TEST_CASE("runs on one daemon share the pool but not their pages", "[buffers]") {
  const TempFolder folder;
  const std::string socket = " --socket " + folder.path("socket");
  Started daemon("exec shmlabd --buffers 4000" + socket);
  REQUIRE(eventually([&] { return shell("shmlab status" + socket).status == 0; }));
  const auto misses = [&](const std::string& arguments) {
    return point_of("attach " + arguments + socket)["metrics"]["misses"].get<int>();
  };
  const std::string scan = "buffers --clients 1 --pattern scan --pages 100 --ops 100";
  CHECK(misses(scan) == 100);
  CHECK(misses("buffers --trace " + folder.write("first", "0\n1\n2\n")) == 3);
  CHECK(misses("buffers --trace " + folder.write("second", "7\n8\n7\n")) == 2);
  CHECK(misses("pgbench --scale 1 --ops 200") == 0);  // Prewarmed, into unused buffers.
  CHECK(misses(scan) == 0);
  CHECK(shell("shmlab stop" + socket).status == 0);
}

}  // namespace shmlab::test
