// A real PostgreSQL on the model. The first run builds it, for minutes.
#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "client/native/host_files.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/real_server.hpp"

namespace shmlab::bench {
namespace {

using test::postgres_tree;
using test::ServerLab;

const std::string on_epyc = " --machine epyc-192cpu";

double children_cpu_seconds() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

// With each shared page once, and the page tables.
double megabytes_in_use(const ServerLab& lab) {
  int64_t kilobytes = 0;
  for (const std::string& process : lab.leftovers()) {
    kilobytes += number_after(read_kernel_file(process + "/smaps_rollup"), "Pss:") +
                 number_after(read_kernel_file(process + "/status"), "VmPTE:");
  }
  return static_cast<double>(kilobytes) / 1024;
}

double rate_of(const Json& point) { return point["throughput"]["median"]; }

}  // namespace

TEST_CASE("a real server costs the host little", "[server][server-cost]") {
  const ServerLab lab;
  const std::string run =
      "run server --clients 192 --repeat 1 --tree " + postgres_tree(18) + on_epyc;
  lab.result_of(run + " --duration 1us --clients 1");
  // The difference between two windows leaves out what it takes to start.
  const auto cost_of = [&](const std::string& duration) {
    const double before = children_cpu_seconds();
    const double ops =
        lab.result_of(run + " --duration " + duration)["points"][0]["metrics"]["ops"];
    return std::pair(children_cpu_seconds() - before, ops);
  };
  const auto [short_seconds, short_ops] = cost_of("100us");
  const auto [long_seconds, long_ops] = cost_of("12ms");
  at_most("host CPU for a select-only transaction, 192 clients",
          1e3 * (long_seconds - short_seconds) / (long_ops - short_ops), 0.3, "ms");
  show("host CPU for all of a trial but its window", short_seconds, "s");

  test::Started watched(lab.line("shmlab " + run + " --duration 3ms; touch ended"));
  double peak = 0;
  while (access(lab.folder().path("ended").c_str(), F_OK) != 0) {
    peak = std::max(peak, megabytes_in_use(lab));
    usleep(300'000);
  }
  at_most("memory of such a trial", peak, 1024, "MB");
}

TEST_CASE("an edit gets its verdict soon", "[server][server-edit]") {
  const ServerLab lab;
  const std::string tree = postgres_tree(18);
  lab.result_of("run server --clients 1 --repeat 1 --tree " + tree + on_epyc);
  // It differs each time, so that no earlier run has built it.
  lab.write_patch("edit.patch", tree, "src/backend/storage/buffer/bufmgr.c",
                  fmt::format("$a const long edited_at = {};", time(nullptr)));
  const test::Outcome outcome = lab.shell(
      "shmlab compare server --patch none,edit.patch --clients 8,64,192 --format json --tree " +
      tree + on_epyc);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.json()["verdicts"].size() == 3);
  at_most("from an edit of one file to verdicts at 8, 64 and 192 clients", outcome.seconds, 120,
          "s");
}

// The rest check what it predicts, and take most of an hour.

TEST_CASE("four releases run both scripts with 192 clients", "[.findings][releases]") {
  const ServerLab lab;
  const int release = GENERATE(13, 15, 17, 18);
  for (const char* script : {"select-only", "tpcb-like"}) {
    const Json point = lab.result_of(
        fmt::format("run server --clients 192 --repeat 1 --budget 30s --script {} --tree {}{}",
                    script, postgres_tree(release), on_epyc))["points"][0];
    show(fmt::format("predicted: {} on {}", script, release), rate_of(point), "tps");
  }
}

TEST_CASE("18's fast-path slots cure the lock manager's collapse", "[.findings][indexes]") {
  const ServerLab lab;
  const auto compare = [&](int indexes) {
    return lab.result_of(fmt::format(
        "compare server --clients 224 --set max_locks_per_transaction=1024 --tree {},{}{}{}",
        postgres_tree(17), postgres_tree(18), on_epyc, lab.write_index_test(indexes)));
  };
  const Json many = compare(100);
  CHECK(many["points"][0]["locks"][0]["name"] == "LockManager");
  at_least("predicted: 18 / 17 with 100 indexes",
           rate_of(many["points"][1]) / rate_of(many["points"][0]), 7, "x");
  const Json few = compare(10);
  CHECK(few["verdicts"][0]["verdict"] == "same");
  show("predicted: 18 / 17 with 10 indexes", rate_of(few["points"][1]) / rate_of(few["points"][0]),
       "x");
}

TEST_CASE("a patch is judged by what it does", "[.findings][patches]") {
  const ServerLab lab;
  const std::string tree = postgres_tree(18);
  lab.write_patch("harmless.patch", tree, "src/backend/storage/ipc/ipci.c",
                  R"(s/^\tXLOGShmemInit();/\tShmemAlloc(4321);\n&/)");
  lab.write_patch("harmless.patch", tree, "src/backend/access/brin/brin.c",
                  R"($a __asm__(".text; .skip 12345");)");
  lab.write_patch("one-partition.patch", tree, "src/include/storage/lwlock.h",
                  "s/define NUM_BUFFER_PARTITIONS.*/define NUM_BUFFER_PARTITIONS 1/");
  const Json result = lab.result_of(
      "compare server --clients 64 --patch none,harmless.patch,one-partition.patch --tree " + tree +
      on_epyc);
  const Json& points = result["points"];
  CHECK(result["verdicts"][0]["verdict"] == "same");
  CHECK(result["verdicts"][1]["verdict"] == "slower");
  CHECK(points[2]["locks"][0]["name"] == "BufferMapping");
  show("predicted: a harmless patch", rate_of(points[1]) / rate_of(points[0]), "x");
  show("predicted: one mapping partition", rate_of(points[2]) / rate_of(points[0]), "x");
}

}  // namespace shmlab::bench
