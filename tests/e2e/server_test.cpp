// A real PostgreSQL, which takes minutes to build: `./dev test '[server]'`.
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/real_server.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

constexpr int release = 15;
constexpr const char* lwlock_file = "src/backend/storage/lmgr/lwlock.c";

std::string small_server() {
  return " server --scale 1 --age 500 --tree " + postgres_tree(release);
}
std::string on_model() { return small_server() + " --machine epyc-192cpu --repeat 1"; }

Json lock_named(const Json& point, const std::string& name) {
  for (const Json& lock : point["locks"]) {
    if (lock["name"] == name) return lock;
  }
  FAIL("no lock is named " << name);
  return {};
}

double ops_of(const Json& point) { return point["metrics"]["ops"]; }

std::string failure_of(const ServerLab& lab, const std::string& arguments) {
  return lab.result_of(arguments, 1)["points"][0]["violations"].dump();
}

}  // namespace

TEST_CASE("select-only takes the locks that it is known to, and repeats", "[.server]") {
  const ServerLab lab;
  const std::string arguments = "run" + on_model() + " --clients 48";
  const Json point = lab.result_of(arguments)["points"][0];
  // Two snapshots; the index's root and leaf, and the table's page.
  CHECK(lock_named(point, "ProcArray")["acquires"].get<double>() / ops_of(point) ==
        Approx(2).epsilon(0.05));
  CHECK(lock_named(point, "BufferMapping")["acquires"].get<double>() / ops_of(point) ==
        Approx(3).epsilon(0.05));
  const Json& hottest = point["prediction"]["hottest_lines"][0];
  CHECK_THAT(hottest["name"],
             Contains("header of pgbench_accounts_pkey block") && Contains("(root)"));
  CHECK_THAT(hottest["code"], Contains(" from "));

  CHECK(lab.result_of(arguments)["points"][0] == point);
  CHECK(lab.result_of(arguments + " --seed 2")["points"][0]["throughput"] != point["throughput"]);
  const double in_step =
      lab.result_of(arguments + " --run-ahead off")["points"][0]["throughput"]["median"];
  CHECK(point["throughput"]["median"].get<double>() == Approx(in_step).epsilon(0.05));
  CHECK(lab.leftovers().empty());
}

TEST_CASE("tpcb-like waits for its one branch, and its balances add up", "[.server]") {
  const ServerLab lab;
  const Json point = lab.result_of("run" + on_model() +
                                   " --clients 6 --script tpcb-like --duration 30ms")["points"][0];
  CHECK(point["locks"][0]["name"] == "transactionid");
  // The branch's row stays locked through each commit's flush of 200 us.
  CHECK(point["throughput"]["median"].get<double>() == Approx(3700).margin(1300));
}

TEST_CASE("many indexes bring down the lock manager", "[.server]") {
  const ServerLab lab;
  const Json point = lab.result_of("run" + on_model() + lab.write_index_test(40) +
                                   " --clients 48 --duration 5ms")["points"][0];
  CHECK(point["locks"][0]["name"] == "LockManager");
  // Of 42 relations, 16 fit the fast path; the rest are locked, and released by partition.
  CHECK(point["locks"][0]["acquires"].get<double>() / ops_of(point) == Approx(26 + 12).margin(5));
}

TEST_CASE("settings, idle connections, remote drivers and a rate reach the server", "[.server]") {
  const ServerLab lab;
  lab.folder().write(
      "asks.sql",
      "SELECT pg_sleep(current_setting('my.ms')::int / 1e3),"
      " 1 / (count(*) >= 7)::int FROM pg_stat_activity WHERE application_name = 'pgbench';");
  const std::string arguments =
      on_model() + " --script asks.sql --age 0 --idle 6 --clients 1 --duration 400ms";
  const Json points =
      lab.result_of("compare" + arguments + " --set my.ms=10,20 --drivers remote")["points"];
  CHECK(ops_of(points[0]) == Approx(39).margin(2));
  CHECK_THAT(points[0]["warnings"].dump(), Contains("has the setting my.ms"));
  CHECK(ops_of(points[1]) == Approx(20).margin(1));
  CHECK(points[0]["waits_ns"]["PgSleep"].get<double>() == Approx(390e6).epsilon(0.05));
  const Json paced =
      lab.result_of("run" + on_model() + " --rate 2000 --duration 200ms")["points"][0];
  CHECK(ops_of(paced) == Approx(400).epsilon(0.15));
}

TEST_CASE("deadlock detection, parallel query and autovacuum run on the model", "[.server]") {
  const ServerLab lab;
  const std::string arguments = "run" + on_model() + " --age 0 --warmup 0 --script script.sql";
  lab.folder().write("script.sql",
                     "BEGIN; SELECT pg_advisory_xact_lock(:client_id);\nSELECT pg_sleep(0.01);\n"
                     "SELECT pg_advisory_xact_lock(1 - :client_id);\nCOMMIT;\n");
  const Json deadlocked = lab.result_of(arguments + " --duration 5s")["points"][0];
  CHECK(deadlocked["locks"][0]["name"] == "advisory");
  CHECK_THAT(deadlocked["warnings"].dump(), Contains("failed by a deadlock"));

  lab.folder().write("script.sql", "SELECT count(*) FROM pgbench_tellers;\n");
  const Json parallel = lab.result_of(
      arguments + " --set force_parallel_mode=on --clients 1 --duration 30ms")["points"][0];
  CHECK(parallel["waits_ns"].contains("ExecuteGather"));

  // It waits until autovacuum has been at the rows that it leaves dead.
  lab.folder().write(
      "script.sql",
      "\\if :client_id = 0\nDELETE FROM pgbench_tellers;\n\\endif\n\\sleep 14 s\n"
      "SELECT 1 / autovacuum_count FROM pg_stat_user_tables WHERE relname = 'pgbench_tellers';\n");
  lab.result_of(arguments +
                " --set autovacuum_naptime=1 --set autovacuum_vacuum_threshold=0 --duration 15s");
}

TEST_CASE("a failure is told in the server's own words", "[.server]") {
  const ServerLab lab;
  const std::string tree = postgres_tree(release);
  lab.folder().write("script.sql", "SELECT * FROM nowhere;\n");
  CHECK_THAT(failure_of(lab, "run" + on_model() + " --age 0 --script script.sql"),
             Contains("\\\"nowhere\\\" does not exist"));
  lab.folder().write("typo.sql", "\\set id randm(1, 2)\n");
  CHECK_THAT(failure_of(lab, "run" + on_model() + " --age 0 --script typo.sql"),
             Contains("error: typo.sql:1:"));
  const Outcome refused = lab.shell("shmlab run" + on_model() + " --set work_mem=lots");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Contains("invalid value for parameter \"work_mem\""));
  lab.folder().write("init.sql", "SELECT 1;\nSELEC 2;\n");
  CHECK_THAT(lab.shell("shmlab run" + on_model() + " --script script.sql --init init.sql").err,
             Contains("init.sql:2: ERROR:  syntax error"));

  // One patch, and so one build: a setting chooses the fault.
  lab.write_patch("faults.patch", tree, lwlock_file,
                  "s/PGSemaphoreUnlock(waiter->sem);/if (NBuffers == 102) abort(); else if "
                  "(NBuffers != 101) &/");
  const std::string faulty = "run" + on_model() + " --patch faults.patch --clients 16 --buffers ";
  CHECK_THAT(failure_of(lab, faulty + "101"), Contains("stuck") &&
                                                  Contains("waits in sem_wait for LWLock:") &&
                                                  Contains("client backend 100"));
  // Aging runs natively, and must not hang either.
  lab.write_patch("never.patch", tree, lwlock_file, "s/PGSemaphoreUnlock(waiter->sem);//");
  const Outcome aging =
      lab.shell("shmlab run" + on_model() +
                " --patch never.patch --clients 32 --script tpcb-like --age 1000000");
  CHECK(aging.status == 1);
  CHECK_THAT(aging.err, Contains("stuck in making a cluster"));
  CHECK_THAT(failure_of(lab, faulty + "102"),
             Contains("crash") && Contains("terminated by signal 6"));
  CHECK(lab.leftovers().empty());
}

TEST_CASE("a plain build is measured on this host", "[.server]") {
  const ServerLab lab;
  const Json result = lab.result_of("compare" + small_server() +
                                    " --configure CFLAGS=-O0 --script tpcb-like --set "
                                    "synchronous_commit=off --set commit_delay=0,1"
                                    " --duration 300ms --warmup 0 --repeat 5");
  CHECK(result["points"][0]["engine"] == "native");
  CHECK(result["points"][0]["throughput"]["median"] > 0);
  CHECK(result["points"][0]["waits_ns"].contains("ClientRead"));
  CHECK(result["verdicts"].size() == 1);
  CHECK(lab.leftovers().empty());
}

TEST_CASE("page requests are saved as a trace", "[.server]") {
  const ServerLab lab;
  lab.folder().write("script.sql", "SELECT count(*) FROM pgbench_accounts;");
  lab.result_of("run" + small_server() +
                " --configure CFLAGS=-O0 --script script.sql --set enable_indexonlyscan=off"
                " --set max_parallel_workers_per_gather=0 --clients 1 --duration 500ms --warmup 0 "
                "--repeat 1 --save-trace reads.csv");
  const Json replay = lab.result_of(
      "run buffers --trace reads.csv --buffers 4096 --clients 1 --repeat 1")["points"][0];
  // The table's 1640 pages, again and again, and a few of the catalogs'.
  CHECK(replay["metrics"]["misses"].get<double>() == Approx(1640 + 100).margin(100));
  CHECK(replay["metrics"]["hits"] > 1640);
}

TEST_CASE("a server does not outlive its run, however that ends", "[.server]") {
  const ServerLab lab;
  const std::string where = GENERATE(" --machine epyc-192cpu", " --configure CFLAGS=-O0");
  lab.result_of("run" + small_server() + where + " --duration 1ms --repeat 1");
  Started run(lab.line("exec shmlab run" + small_server() + where + " --duration 1h --repeat 1"));
  REQUIRE(eventually([&] { return lab.leftovers().size() > 9; }));
  const std::string owners = lab.shell("stat -c %u temporary/*/*/data/postmaster.pid").out;
  CHECK(owners != "0\n");
  kill(run.pid(), GENERATE(SIGKILL, SIGINT));
  run.wait();
  CHECK(eventually([&] { return lab.leftovers().empty(); }));
}

}  // namespace shmlab::test
