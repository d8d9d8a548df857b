// A trial of a plain build on this host.
#include <fcntl.h>

#include <chrono>
#include <fstream>

#include "client/native/host_files.hpp"
#include "client/workloads/server/spec.hpp"
#include "config/base/text.hpp"
#include "daemon/server/bench.hpp"
#include "daemon/server/tally.hpp"
#include "daemon/server/waits.hpp"

namespace shmlab::sim {
namespace {

// pgbench's log goes by this clock.
Nanoseconds wall_time() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

class Measurement {
 public:
  Measurement(const Settings& settings, const WorkingCopy& copy, uint64_t seed)
      : settings_(settings),
        clients_(settings[setting::clients]),
        bench_(programs_, copy, settings, seed) {}

  Trial make() {
    Server& server = bench_.server();
    // Otherwise the copy would reach the disk within the window.
    syncfs(Descriptor(open(server.files().data.c_str(), O_RDONLY | O_CLOEXEC)).get());
    const Server::Running pgbench =
        bench_.start_clients(std::min<uint32_t>(clients_, allowed_cpus().size()));
    bench_.await_connections(pgbench, clients_ + settings_[setting::idle]);
    // Idle connections have sent no statement.
    const Server::Running sampler = server.start_sql(
        "SELECT (extract(epoch FROM statement_timestamp()) * 1e6)::int8,"
        " string_agg(concat(wait_event_type, ':', wait_event), E'\\t')"
        " FROM pg_stat_activity WHERE application_name = 'pgbench' AND query <> '' \\watch 0.05\n");
    opened_at_ = wall_time() + settings_[setting::warmup];
    closed_at_ = opened_at_ + settings_[setting::duration];
    for (; wall_time() < closed_at_; programs_.pass_time()) server.require_running(pgbench);
    programs_.signal(sampler.id, SIGKILL);
    bench_.ask_clients_to_stop();
    server.finish(pgbench);

    Trial trial = read_transactions();
    read_samples(sampler.log).put_in(trial);
    bench_.check(trial);
    return trial;
  }

 private:
  bool is_in_window(Nanoseconds time) const { return time >= opened_at_ && time < closed_at_; }

  Trial read_transactions() {
    Tally tally(clients_);
    for (const fs::path& path : fs::directory_iterator(bench_.server().files().data)) {
      if (!path.filename().string().starts_with(Bench::log_prefix)) continue;
      std::ifstream log(path);
      for (std::string line; std::getline(log, line);) {
        const std::optional<LoggedTransaction> done = LoggedTransaction::parse(line);
        if (done && is_in_window(done->ended_at)) tally.add(done->client, done->latency);
      }
    }
    return tally.trial(closed_at_ - opened_at_);
  }

  Waits read_samples(const fs::path& log) const {
    std::map<std::string, double> seen;
    double samples = 0;
    for (const std::string& line : lines_of(contents_of(log))) {
      const std::vector<std::string> fields = split_outside(line, '\t');
      if (!is_in_window(std::atoll(fields.front().c_str()) * microsecond)) continue;
      ++samples;
      for (const std::string& event : std::span(fields).subspan(1)) ++seen[event];
    }
    seen.erase(":");  // Those that were not waiting.
    Waits waits;
    for (const auto& [event, count] : seen) {
      const double time = count / samples * static_cast<double>(closed_at_ - opened_at_);
      waits.add_sleeps(event, 0, time, time);
    }
    return waits;
  }

  const Settings& settings_;
  uint32_t clients_;
  HostPrograms programs_;
  Bench bench_;
  Nanoseconds opened_at_ = 0;
  Nanoseconds closed_at_ = 0;
};

}  // namespace

Trial measure_server(const Settings& settings, const WorkingCopy& copy, uint64_t seed) {
  return Measurement(settings, copy, seed).make();
}

}  // namespace shmlab::sim
