// WAL, the lock manager and the SLRUs, through pgbench and their own workloads.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

Json run(const std::string& arguments) { return point_of("run " + arguments + " --repeat 1"); }

double each(const Json& point, const std::string& metric) {
  return point.at("metrics").at(metric).get<double>() / point.at("metrics").at("ops").get<double>();
}

double acquires_each(const Json& point, const std::string& lock) {
  for (const Json& use : point.at("locks")) {
    if (use.at("name") != lock) continue;
    return use.at("acquires").get<double>() / point.at("metrics").at("ops").get<double>();
  }
  return 0;
}

std::string longest_wait(const Json& point) { return point.at("locks").at(0).at("name"); }

}  // namespace

TEST_CASE("pgbench takes the locks that a lone backend must", "[write-path]") {
  const std::string lone = "pgbench --clients 1 --ops 200 --think 0 --scale 1 ";
  const Json reader = run(lone);
  CHECK(acquires_each(reader, "LockFastPath") == 5);
  CHECK(acquires_each(reader, "LockManager") == 0);
  CHECK(acquires_each(reader, "WALInsert") == 0);

  const Json writer = run(lone + "--script tpcb-like --commit-time 1us");
  CHECK(acquires_each(writer, "relation") == 9);
  CHECK(acquires_each(writer, "LockFastPath") == 14);
  CHECK(acquires_each(writer, "LockManager") == 2);
  CHECK(acquires_each(writer, "MultiXactGen") == 1);
  CHECK(each(writer, "wal_records") == Approx(7).margin(0.2));
  CHECK(each(writer, "wal_flushes") == 1);

  const Json saver = run(lone + "--script tpcb-like --commit-time 0 --savepoints 3");
  CHECK(each(saver, "xids") == 4);
  CHECK(acquires_each(saver, "LockManager") == 8);
  CHECK(each(saver, "wal_flushes") < 0.1);
}

TEST_CASE("with checksums, only a page's first hint is logged", "[write-path]") {
  const auto records = [](const std::string& checksums) {
    const Json point =
        run("pgbench --script tpcb-like --scale 1 --clients 1 --ops 20000 --think 0 "
            "--commit-time 0 --checksums " +
            checksums);
    return point.at("metrics").at("wal_records").get<double>();
  };
  // The accounts have 1640 pages. The margin is for the rows that move, which are drawn at random.
  CHECK(records("on") - records("off") == Approx(1640).margin(250));
}

TEST_CASE("hot tables are scanned until many clients have bloated them", "[write-path]") {
  const std::string writers = "pgbench --script tpcb-like --ops 5 --think 0 --commit-time 0 ";
  // A scan's index is unlocked early, which takes the fast path's lock once more.
  CHECK(acquires_each(run(writers + "--clients 8"), "LockFastPath") == 14);
  CHECK(acquires_each(run(writers + "--clients 32"), "LockFastPath") == 12);
}

TEST_CASE("a lookup that finds no row reads only the index", "[write-path]") {
  const std::string lookups = "pgbench --scale 1 --ops 100 --think 0 --absent ";
  CHECK(acquires_each(run(lookups + "0"), "BufferContent") == 3);
  CHECK(acquires_each(run(lookups + "100"), "BufferContent") == 2);
}

TEST_CASE("up to 17, a process that has waited takes its partition again", "[write-path]") {
  // Otherwise each lock takes it twice: to be acquired, and to be released.
  const auto beyond_two = [](const std::string& release) {
    const Json point =
        run("xact --table-rows 1 --clients 8 --ops 20 --commit-time 100us --machine "
            "xeon-2s64c --postgres " +
            release);
    return acquires_each(point, "LockManager") - 2 * each(point, "table_locks");
  };
  CHECK(beyond_two("17") > 1);
  CHECK(beyond_two("18") == Approx(0).margin(1e-9));
}

TEST_CASE("each of the model's seeds puts relations in other partitions", "[write-path]") {
  // A commit takes each partition that it has a lock in.
  std::set<double> counts;
  for (int seed = 1; seed <= 5; ++seed) {
    counts.insert(acquires_each(
        run(fmt::format("lmgr --relations 16 --fast-path-slots 0 --clients 1 --ops 1 --machine "
                        "xeon-2s64c --seed {}",
                        seed)),
        "LockManager"));
  }
  CHECK(counts.size() > 1);
}

TEST_CASE("what does not fit in the fast path goes to the lock table", "[write-path]") {
  const auto [arguments, in_table] = GENERATE(table<std::string, int>({
      {"--postgres 17 --relations 16", 0},
      {"--postgres 17 --relations 102", 86},
      {"--postgres 18 --relations 102", 38},
      {"--fast-path-slots 1024 --relations 102", 0},
      {"--fast-path-slots 0", 2},
  }));
  CHECK(each(run("pgbench --ops 20 --think 0 --scale 1 " + arguments), "table_locks") == in_table);
}

TEST_CASE("the write path keeps its invariants under every LWLock", "[write-path]") {
  const std::string load =
      GENERATE("wal --wal-buffers 2 --record-size 16-20kB --commit-time 1us --wal-insert all",
               "lmgr --relations 20 --ddl 20 --postgres 17",
               "xact --table-rows 3 --rollbacks 30 --savepoints 70 --slru-buffers 16 --procarray "
               "incremental");
  const Json result =
      result_of("compare " + load + " --lwlock all --clients 4 --ops 40 --repeat 1");
  CHECK(result.at("points").size() >= 10);
  for (const Json& point : result.at("points")) CHECK(point.at("metrics").at("ops") == 160);
}

TEST_CASE("DDL moves weak locks out of their slots", "[write-path]") {
  const Json point = run("lmgr --ddl 10 --clients 8 --ops 100 --machine xeon-2s64c");
  CHECK(each(point, "lock_transfers") > 0);
  CHECK(each(point, "fast_path_locks") > 0);
}

TEST_CASE("on a hot row, waiters follow its versions and race", "[write-path]") {
  const Json point =
      run("pgbench --script tpcb-like --scale 1 --clients 12 --ops 10 --machine xeon-2s64c");
  CHECK(longest_wait(point) == "transactionid");
  CHECK(acquires_each(point, "tuple") > 0.1);
  // In a queue each would wait for one XID, beside locking its own.
  CHECK(acquires_each(point, "transactionid") > 3);
  // Each wait is followed by a fetch of the same version, and one of the next.
  CHECK(each(point, "hits") > 20 + 2 * (acquires_each(point, "transactionid") - 2));
}

TEST_CASE("only an overflow under a long transaction sends readers to pg_subtrans",
          "[write-path]") {
  const std::string readers =
      "pgbench --scale 1 --clients 4 --ops 200 --think 0 --long-transaction on ";
  CHECK(each(run(readers + "--savepoints 64"), "subtrans_lookups") == 0);
  const Json small = run(readers + "--savepoints 65 --postgres 16");
  CHECK(each(small, "subtrans_lookups") > 0.99);
  CHECK(each(small, "slru_reads") > 0.3);
  CHECK(each(run(readers + "--savepoints 65 --slru-buffers 1024"), "slru_reads") == 0);
}

TEST_CASE("more insertion locks move the waiting to the reservation", "[write-path]") {
  const std::string crowd = "wal --clients 48 --ops 30 --machine epyc-1s64c --wal-insert-locks ";
  CHECK(longest_wait(run(crowd + "8")) == "WALInsert");
  CHECK(longest_wait(run(crowd + "128")) == "WalInsertPosition");
}

TEST_CASE("remote drivers cost a round trip, and no process", "[write-path]") {
  const Json point =
      run("pgbench --scale 1 --clients 1 --ops 50 --drivers remote --round-trip 1ms --machine "
          "xeon-2s64c");
  CHECK(point.at("processes") ==
        run("pgbench --scale 1 --clients 1 --ops 1 --think 0").at("processes"));
  CHECK(point.at("throughput").at("median").get<double>() == Approx(930).margin(60));
}

TEST_CASE("attached runs share WAL and the lock table, whichever comes first", "[write-path]") {
  const TempFolder folder;
  const std::string socket = " --socket " + folder.path("socket");
  Started daemon("exec shmlabd --buffers 4000 --max-backends 32" + socket);
  REQUIRE(eventually([&] { return shell("shmlab status" + socket).status == 0; }));
  Started ddl("exec shmlab attach lmgr --ddl 50 --relations 8 --think 100us --duration 1h" +
              socket);
  Started log("exec shmlab attach wal --think 100us --duration 1h" + socket);
  REQUIRE(eventually([&] { return result_of("status" + socket).at("runs").size() == 2; }));

  const Json point = point_of("attach pgbench --script tpcb-like --scale 1 --ops 200" + socket);
  CHECK(each(point, "table_locks") > 1);
  CHECK(result_of("status" + socket).at("background").at("processes").size() == 2);
  const Outcome too_many = shell("shmlab attach pgbench --relations 100" + socket);
  CHECK(too_many.status == 2);
  CHECK_THAT(too_many.err, Contains("lock-table-size"));
  CHECK(shell("shmlab stop" + socket).status == 0);
}

TEST_CASE("sizes that PostgreSQL cannot have are refused", "[write-path]") {
  const auto [arguments, reason] = GENERATE(table<std::string, std::string>({
      {"--fast-path-slots 100", "power of two, such as 128"},
      {"--lock-partitions 12", "power of two"},
      {"--slru-buffers 20", "multiple of 16"},
      {"--round-trip 1ms", "without --drivers remote"},
      {"--long-transaction-age 5", "without --long-transaction on"},
  }));
  const Outcome outcome = shell("shmlab run pgbench " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(reason));
}

TEST_CASE("PostgreSQL's own spellings name settings and releases", "[write-path]") {
  const TempFolder folder;
  const std::string file =
      folder.write("own.toml", "workload = 'pgbench'\nNUM_BUFFER_PARTITIONS = 32\n");
  const auto [typed, release] = GENERATE(
      table<std::string, std::string>({{"16.4", "16"}, {"9.6.24", "9.6"}, {"19beta1", "19"}}));
  const Json settings = point_of("run " + file +
                                 " --shared_buffers 1MB --NUM_XLOGINSERT_LOCKS=4 --wal_buffers 16 "
                                 "--ops 5 --repeat 1 --postgres " +
                                 typed)["settings"];
  CHECK(settings["postgres"] == release);
  CHECK(settings["buffers"] == 128);
  CHECK(settings["partitions"] == 32);
  CHECK(settings["wal-insert-locks"] == 4);
  CHECK(settings["wal-buffers"] == 16);
  CHECK(shell("shmlab run pgbench --postgres 164").status == 2);
}

TEST_CASE("a setting that would do nothing is refused, not found harmless", "[write-path]") {
  const std::string flags = GENERATE("--savepoints 0,100", "--script tpcb-like --absent 0,100",
                                     "--wal-insert single --wal-insert-locks 8,32");
  CHECK_THAT(shell("shmlab compare pgbench --ops 1 " + flags).err, Contains("has no effect"));
}

TEST_CASE("a label says so when a flag has undone its step", "[write-path]") {
  const auto labels = [](const std::string& flags) {
    const Json result =
        result_of("compare transactionid --clients 2 --duration 2ms --repeat 1 " + flags);
    std::vector<std::string> all;
    for (const Json& point : result["points"]) all.push_back(point["label"]);
    return all;
  };
  const std::vector<std::string> slow_disk = labels("--commit-time 1ms");
  CHECK(slow_disk[0] == "16");
  CHECK(slow_disk[3] == "18, synchronous_commit off, but commit-time 1ms");
  CHECK(labels("--postgres 15")[0] == "16, but postgres 15");
}

TEST_CASE("a comparison of releases says what differs between them", "[write-path]") {
  const std::string command =
      "shmlab compare lmgr --ops 10 --repeat 1 --format markdown --postgres ";
  CHECK_THAT(shell(command + "17,18 --lwlock cas,atomic").out,
             Contains("differ in fast-path-slots and lock-retake; nothing else"));
  CHECK_THAT(shell(command + "16,17").out, Contains("differ in no setting"));
  CHECK_THAT(shell(command + "17").out, !Contains("Releases differ"));
}

TEST_CASE("under the combined header, lwlock does not govern content locks", "[write-path]") {
  const auto throughput = [](const std::string& arguments) {
    return run("buffers --pages 1 --writes 20 --mapping lock-free --clients 8 --ops 100 --machine "
               "xeon-2s64c " +
               arguments)
        .at("throughput")
        .at("median");
  };
  CHECK(throughput("--header combined --lwlock spinlock") == throughput("--header combined"));
  CHECK(throughput("--header atomic --lwlock spinlock") != throughput("--header atomic"));
}

TEST_CASE("each wait event's scenario provokes it", "[write-path]") {
  const Json events = result_of("list wait-events");
  CHECK(events.size() == 10);
  for (const Json& event : events) {
    const std::string name = event.at("name");
    CAPTURE(name);
    // Every step must resolve, but only the first is run at its full size.
    CHECK(result_of("compare " + name + " --clients 1 --ops 1 --repeat 1").at("points").size() >=
          4);
    const std::string bare = name.substr(name.find(':') + 1);
    std::string text = read_file(source_path("config/wait-events/" + bare + ".toml"));
    text.erase(text.find("[[experiment.step]]", text.find("[[experiment.step]]") + 1));
    const TempFolder folder;
    const Json points = result_of("compare " + folder.write("first.toml", text) +
                                  " --ops 12 --warmup 2ms --repeat 1")
                            .at("points");
    CHECK(longest_wait(points.back()) == bare);
  }
}

TEST_CASE("a wait event has many spellings, and others are not modelled", "[write-path]") {
  for (const std::string spelling :
       {"LWLock:wal_insert", "walinsert", "LWLockTranche:wal_insert"}) {
    CHECK(result_of("compare " + spelling + " --clients 1 --ops 1 --repeat 1")
              .at("scenario")
              .at("name") == "LWLock:WALInsert");
  }
  for (const std::string other : {"IO:WALWrite", "DataFileRead", "Lock:relation", "extend"}) {
    const Outcome outcome = shell("shmlab compare " + other);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains("not modelled") && Contains("'server'"));
  }
  CHECK_THAT(shell("shmlab compare LWLock:LockManger").err, Contains("lwlock:lockmanager"));
}

}  // namespace shmlab::test
