// A private PostgreSQL in a folder of its own, with its socket and the logs of all its programs.
#pragma once

#include "client/server/programs.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/settings.hpp"

namespace shmlab {

// All of it is within reach of the unprivileged user.
struct ServerFiles {
  fs::path install;
  fs::path data;    // Also holds the socket.
  fs::path script;  // Empty for one of pgbench's own.
  std::string server = "postgres";

  // One of the installation's programs, which logs to a file beside the data.
  Invocation invocation(std::vector<std::string> words, const std::string& log_name) const;
};

constexpr const char* bench_database = "bench";

class Server {
 public:
  struct Running {
    Programs::Id id;
    std::string name;
    fs::path log;
  };

  // Returns once it is ready. A setting that it refuses is a UserError.
  Server(Programs& programs, ServerFiles files, Assignments settings);

  const ServerFiles& files() const { return files_; }

  Running start(std::vector<std::string> words, Programs::Kind kind = Programs::Kind::tool);
  Running start_sql(const std::string& statements, const std::string& database = bench_database);
  // pgbench with a point's script. `more` says how long it runs.
  Running start_pgbench(const Settings& settings, uint32_t clients, uint32_t threads, uint64_t seed,
                        const std::vector<std::string>& more);

  // These throw ServerFailure if the server or that program fails.
  std::string finish(const Running& program);  // Gives its output.
  // Gives a line for each row, with tabs between the columns.
  std::vector<std::string> sql(const std::string& statements,
                               const std::string& database = bench_database);
  bool has_ended(const Running& program);
  void require_running(const Running& program);
  void require_no_crash();
  // For what takes a moment. On the host, after two minutes, the server is stuck and `not_done`.
  void await(const std::function<bool()>& done, const char* not_done);
  void shut_down();

 private:
  void require_not_stuck();
  [[noreturn]] void fail(const Running& program, int status);

  Programs& programs_;
  ServerFiles files_;
  Running postmaster_;
  std::string script_name_;  // As the user knows it.
  size_t started_ = 0;
  int empty_askings_ = 0;
};

}  // namespace shmlab
