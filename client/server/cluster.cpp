#include "client/server/cluster.hpp"

#include "client/native/host_files.hpp"
#include "client/server/notice.hpp"
#include "client/workloads/server/spec.hpp"

namespace shmlab {
namespace {

constexpr uint32_t aging_clients_max = 32;
constexpr uint64_t aging_round_max = 5000;
constexpr std::chrono::seconds aging_time_max(120);
constexpr uint64_t probe_transactions = 20;

// Nothing here need survive a crash, or take longer for being prepared for one.
const Assignments hasty = {{"fsync", "off"},         {"full_page_writes", "off"},
                           {"wal_level", "minimal"}, {"max_wal_senders", "0"},
                           {"autovacuum", "off"},    {"max_locks_per_transaction", "1024"}};

void start_afresh(const fs::path& data) {
  fs::remove_all(data.parent_path());
  fs::create_directories(data);
  fs::permissions(data, fs::perms::owner_all);
  give_to_unprivileged(data.parent_path());
}

void fill(const ClusterOrder& order, const Notice& notice) {
  start_afresh(order.files.data);
  const Invocation initdb =
      order.files.invocation({"initdb", "--no-sync", "--auth=trust", "--username=postgres",
                              "--encoding=UTF8", "--pgdata=."},
                             "initdb");
  if (run_to_end(initdb) != 0) {
    std::vector<std::string> lines = lines_of(contents_of(initdb.log));
    lines.erase(lines.begin(), lines.end() - std::min<ptrdiff_t>(std::ssize(lines), 4));
    throw RunError("initdb failed: {}", printable(join(lines, "; ")));
  }
  HostPrograms programs([&] { notice.update(); });
  Server server(programs, order.files, hasty);
  server.sql(fmt::format("CREATE DATABASE {};", bench_database), "postgres");
  const std::string scale = order.settings.text(setting::scale);
  if (order.init.empty()) {
    server.finish(
        server.start({"pgbench", "--initialize", "--quiet", "--scale=" + scale, bench_database}));
  } else {
    try {
      // The file keeps its line numbers.
      server.sql(fmt::format("\\set scale {} \\\\ {}", scale, order.init));
    } catch (const ServerFailure& failure) {
      const std::string_view message = failure.what();
      if (!message.starts_with("psql:")) throw;
      throw UserError("init: {}{}", order.settings[setting::init],
                      message.substr(message.find(':', 5)));
    }
  }
  server.sql(
      "CREATE SCHEMA shmlab; CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA shmlab;"
      "VACUUM ANALYZE;");
  server.shut_down();
}

struct Aging {
  bool changed_data;
  uint64_t transactions;
};

// In rounds, so that a slow script can be stopped.
Aging age(const ClusterOrder& order, uint32_t clients, const Notice& notice) {
  const uint64_t wanted = order.settings[setting::age];
  uint64_t done = 0;
  HostPrograms programs(
      [&] { notice.update(static_cast<double>(done) / static_cast<double>(wanted)); });
  Server server(programs, order.files, hasty);
  const auto run = [&](uint32_t count, uint64_t each) {
    const auto threads = static_cast<uint32_t>(std::min<size_t>(count, allowed_cpus().size()));
    server.finish(server.start_pgbench(order.settings, count, threads, done + 1,
                                       {fmt::format("--transactions={}", each)}));
    done += count * each;
  };
  const auto next_xid = [&] {
    return server.sql("SELECT pg_snapshot_xmax(pg_current_snapshot());");
  };
  const std::vector<std::string> before = next_xid();
  const auto deadline = std::chrono::steady_clock::now() + aging_time_max;
  run(1, 1);
  if (next_xid() == before) run(1, probe_transactions);
  if (next_xid() == before) return {false, 0};
  for (uint64_t round = clients; done < wanted && std::chrono::steady_clock::now() < deadline;
       round = std::min(4 * round, aging_round_max)) {
    run(clients, (std::min(round, wanted - done) + clients - 1) / clients);
  }
  server.shut_down();
  return {true, done};
}

fs::path find_or_make(Cache& cache, const std::string& identity, const std::string& about,
                      const std::function<void(const fs::path&, const Notice&)>& make) {
  const std::string name = "cluster-" + digest_of(identity);
  if (const std::optional<fs::path> found = cache.find(name)) return *found;
  Cache::Workshop workshop(cache);
  if (const std::optional<fs::path> found = cache.find(name)) return *found;
  try {
    make(workshop.path(), Notice("making " + about));
  } catch (ServerFailure& failure) {
    failure.violation.story.insert(failure.violation.story.begin(), failure.what());
    throw RunError("{} in making {}: {}", failure.violation.kind, about,
                   join(failure.violation.story, "\n  "));
  }
  return workshop.publish(name, about);
}

}  // namespace

fs::path find_or_make_cluster(const ClusterOrder& order, Cache& cache,
                              std::vector<std::string>& notes) {
  const Settings& settings = order.settings;
  const fs::path& data = order.files.data;
  const std::string build = contents_of(order.build / "about");
  const std::string contents =
      fmt::format("{} at scale {}", settings.value_or(setting::init, "pgbench's tables"),
                  settings.text(setting::scale));
  const std::string identity = fmt::format("{} {} {}", order.build.filename().string(),
                                           settings.text(setting::scale), order.init);
  const fs::path filled =
      find_or_make(cache, identity, fmt::format("a cluster of {}, for the {}", contents, build),
                   [&](const fs::path& entry, const Notice& notice) {
                     fill(order, notice);
                     mirror(data, entry / "data");
                     fs::remove_all(data);
                   });
  if (settings[setting::script] == Script::select_only || settings[setting::age] == 0) {
    return filled / "data";
  }

  const uint32_t clients = std::min(settings[setting::clients], aging_clients_max);
  const std::string script = settings.text(setting::script);
  const fs::path aged = find_or_make(
      cache,
      fmt::format("{} {} {} {}", identity, order.script.empty() ? script : order.script, clients,
                  settings[setting::age]),
      fmt::format("a cluster of {}, aged by {} with {} clients, for the {}", contents, script,
                  clients, build),
      [&](const fs::path& entry, const Notice& notice) {
        start_afresh(data);
        mirror(filled / "data", data);
        give_to_unprivileged(data);
        const Aging aging = age(order, clients, notice);
        if (aging.changed_data) mirror(data, entry / "data");
        fs::remove_all(data);
        if (!aging.changed_data || aging.transactions >= settings[setting::age]) return;
        write_file(entry / "note",
                   fmt::format("its tables were aged by only {} transactions, in the time allowed",
                               aging.transactions));
      });
  if (fs::exists(aged / "note")) notes.push_back(contents_of(aged / "note"));
  return (fs::exists(aged / "data") ? aged : filled) / "data";
}

}  // namespace shmlab
