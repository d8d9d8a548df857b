#include "daemon/server/bench.hpp"

#include <sys/file.h>

#include <fstream>

#include "client/server/build.hpp"
#include "client/server/cluster.hpp"
#include "client/workloads/server/spec.hpp"
#include "shm/core/random.hpp"

namespace shmlab::sim {
namespace {

constexpr const char* names_module = "shmlab_names";
constexpr const char* requests_file = "requests.csv";
constexpr const char* for_ever = "--time=100000000";

Assignments server_settings(const Settings& settings, bool has_names) {
  Assignments all = server_settings_in(settings);
  if (has_names) {
    std::string& libraries = all["shared_preload_libraries"];
    libraries += fmt::format("{}{}", libraries.empty() ? "" : ",", names_module);
  }
  constexpr uint32_t spare_connections = 10;
  const uint32_t connections =
      settings[setting::clients] + settings[setting::idle] + spare_connections;
  // A trial starts at a checkpoint, and is over long before the images of all its pages would have
  // been logged. A server that runs on is mostly past that.
  all.insert({{"full_page_writes", "off"},
              {"shared_buffers", settings.text(setting::buffers)},
              {"max_connections", std::to_string(std::max(connections, 100U))}});
  return all;
}

}  // namespace

WorkingCopy::WorkingCopy(const PreparedServer& prepared, uint64_t seed)
    : scratch_hold_(hold_scratch(prepared.scratch)) {
  fs::path folder;
  for (int number = 0; !claim_; ++number) {
    folder = fmt::format("{}/{}-{:04}", prepared.scratch, digest_of(prepared.cluster), number);
    fs::create_directory(folder);
    claim_ = lock_file(folder, LOCK_EX | LOCK_NB);
    if (!claim_ && errno != EWOULDBLOCK) checked(-1, "lock " + folder.string());
  }
  files_ = {prepared.install, folder / "data", prepared.script};
  const fs::path original = files_.data / "base" / std::to_string(bench_database_oid);
  const fs::path last_name = folder / "renamed";
  std::error_code first_use;
  fs::rename(contents_of(last_name), original, first_use);
  mirror(prepared.cluster, files_.data);
  // The hash of every lock and page depends on it. All have one length, and are above any in use.
  const uint32_t oid = 1'000'000'000 + Random(seed).below(1'000'000'000U);
  const fs::path renamed = original.parent_path() / std::to_string(oid);
  write_file(last_name, renamed.string());
  fs::rename(original, renamed);
  give_to_unprivileged(folder);
  renumber_database(oid);
}

// Before the server starts, whose autovacuum would otherwise wait for ever on the old number.
void WorkingCopy::renumber_database(uint32_t oid) const {
  Invocation alone =
      files_.invocation({"postgres", "--single", "-D", ".", "-F", "--exit_on_error=on",
                         "--dynamic_shared_memory_type=mmap", "--shared_buffers=1MB", "postgres"},
                        "renumbering");
  alone.input = files_.data.parent_path() / "renumbering.sql";
  write_file(
      alone.input,
      fmt::format("UPDATE pg_database SET oid = {1} WHERE oid = {0}\n"
                  "UPDATE pg_db_role_setting SET setdatabase = {1} WHERE setdatabase = {0}\n",
                  bench_database_oid, oid));
  if (run_to_end(alone) == 0) return;
  throw RunError("the server cannot give its database a new OID: {}",
                 printable(contents_of(alone.log)));
}

void WorkingCopy::trace_requests() {
  files_.server = tracing_server;
  if (!fs::exists(files_.install / "bin" / files_.server)) {
    throw RunError(
        "page requests cannot be saved: the code that logs them does not build with this source");
  }
  write_file(files_.data / requests_file,
             "reltablespace,reldatabase,relfilenode,relforknumber,relblocknumber\n");
  give_to_unprivileged(files_.data / requests_file);
}

void WorkingCopy::save_requests(const fs::path& file) const {
  std::ofstream saved(file, std::ios::binary);
  saved << std::ifstream(files_.data / requests_file, std::ios::binary).rdbuf() << std::flush;
  checked(saved ? 0 : -1, "write " + file.string());
}

Bench::Bench(Programs& programs, const WorkingCopy& copy, const Settings& settings, uint64_t seed)
    : programs_(programs),
      settings_(settings),
      seed_(seed),
      has_names_(fs::exists(copy.files().install / fmt::format("lib/{}.so", names_module))),
      server_(programs, copy.files(), server_settings(settings, has_names_)) {
  if (settings[setting::prewarm]) prewarm();
  if (settings[setting::idle] > 0) connect_idle_clients();
}

// The largest first and indexes last, so that what is most used stays if not all fits.
void Bench::prewarm() {
  server_.sql(fmt::format(
      "SET statement_timeout = 0;"
      "SELECT format('%s.pg_prewarm', extnamespace::regnamespace) AS prewarm"
      " FROM pg_extension WHERE extname = 'pg_prewarm' \\gset\n"
      "SELECT :prewarm(oid, 'buffer', 'main', greatest(0, pages - pool), pages - 1) FROM"
      " (SELECT oid, relkind, pg_relation_size(oid) / current_setting('block_size')::int AS pages"
      "  FROM pg_class WHERE oid >= {} AND relkind IN ('r', 'm', 'i')) AS relations,"
      " (SELECT setting::int AS pool FROM pg_settings WHERE name = 'shared_buffers') AS server"
      " WHERE pages > 0 ORDER BY relkind = 'i', pages DESC, oid;",
      bench_database_oid));
}

void Bench::connect_idle_clients() {
  const fs::path script = server_.files().data / "idle.sql";
  write_file(script, "\\sleep 1000 s\n");
  give_to_unprivileged(script);
  const std::string count = settings_.text(setting::idle);
  const Server::Running idle = server_.start(
      {"pgbench", "--no-vacuum", "--file=idle.sql", for_ever, "--client=" + count, bench_database},
      Programs::Kind::idler);
  await_connections(idle, settings_[setting::idle]);
}

void Bench::await_connections(const Server::Running& pgbench, uint32_t total) {
  const std::string connected = fmt::format(
      "SELECT count(*) >= {} FROM pg_stat_activity WHERE application_name = 'pgbench';", total);
  const auto are_all_in = [&] {
    server_.require_running(pgbench);
    return server_.sql(connected).front() == "t";
  };
  server_.await(are_all_in, "not all of pgbench's clients get connected");
}

const Server::Running& Bench::start_clients(uint32_t threads) {
  std::vector<std::string> flags = {for_ever, "--log", fmt::format("--log-prefix={}", log_prefix)};
  if (settings_.has(setting::rate)) flags.push_back("--rate=" + settings_.text(setting::rate));
  return pgbench_ =
             server_.start_pgbench(settings_, settings_[setting::clients], threads, seed_, flags);
}

// pgbench takes it that its time is up, and lets each client finish its transaction.
void Bench::ask_clients_to_stop() { programs_.signal(pgbench_.id, SIGALRM); }

void Bench::check(Trial& trial) {
  server_.require_no_crash();
  check_balances(trial.violations);
  // The server takes any name with a dot in it, misspelt or not.
  for (const auto& [name, value] : server_settings_in(settings_)) {
    if (name.find('.') == name.npos) continue;
    if (!server_.sql(fmt::format("SELECT 1 FROM pg_settings WHERE lower(name) = '{}';", name))
             .empty())
      continue;
    trial.warnings.push_back(
        fmt::format("no preloaded library has the setting {}, so it may have done nothing", name));
  }
}

void Bench::check_balances(Violations& violations) {
  if (settings_[setting::script] != Script::tpcb_like) return;
  const std::vector<std::string> sums = server_.sql(
      "SET statement_timeout = 0; SET max_parallel_workers_per_gather = 0;"
      "SELECT sum(abalance) FROM pgbench_accounts; SELECT sum(tbalance) FROM pgbench_tellers;"
      "SELECT sum(bbalance) FROM pgbench_branches;"
      "SELECT coalesce(sum(delta), 0) FROM pgbench_history;");
  if (sums.size() == 4 && std::ranges::count(sums, sums.front()) == 4) return;
  violations.push_back(
      {"balances", "the sums over accounts, tellers, branches and history differ: " + join(sums)});
}

}  // namespace shmlab::sim
