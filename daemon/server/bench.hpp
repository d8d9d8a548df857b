// What each trial of a real server does, wherever it runs: a fresh copy of the cluster, the server,
// pgbench, and a check at the end.
#pragma once

#include "client/server/prepare.hpp"
#include "client/server/server.hpp"
#include "config/wire/trial.hpp"

namespace shmlab::sim {

// A copy of the cluster that no other trial is using. Later trials use it again, and so copy only
// what this one changes.
class WorkingCopy {
 public:
  WorkingCopy(const PreparedServer& prepared, uint64_t seed);

  // Makes it log its page requests, and later copies those to a file.
  void trace_requests();
  void save_requests(const fs::path& file) const;

  const ServerFiles& files() const { return files_; }

 private:
  void renumber_database(uint32_t oid) const;

  Descriptor scratch_hold_;
  Descriptor claim_;
  ServerFiles files_;
};

class Bench {
 public:
  static constexpr const char* log_prefix = "transactions";  // Of pgbench's logs, beside the data.

  // Returns with the server warm, and the idle connections made.
  Bench(Programs& programs, const WorkingCopy& copy, const Settings& settings, uint64_t seed);

  Server& server() { return server_; }
  bool has_names() const { return has_names_; }  // Whether module/names.c is loaded.

  const Server::Running& start_clients(uint32_t threads);
  void await_connections(const Server::Running& pgbench, uint32_t total);
  void ask_clients_to_stop();
  void check(Trial& trial);  // Once the clients have stopped.

 private:
  void prewarm();
  void check_balances(Violations& violations);
  void connect_idle_clients();

  Programs& programs_;
  const Settings& settings_;
  uint64_t seed_;
  bool has_names_;
  Server server_;
  Server::Running pgbench_;
};

Trial measure_server(const Settings& settings, const WorkingCopy& copy, uint64_t seed);
Trial predict_server(const Settings& settings, const WorkingCopy& copy, uint64_t seed);

}  // namespace shmlab::sim
