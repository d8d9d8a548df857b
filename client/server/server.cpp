#include "client/server/server.hpp"

#include <set>

#include "client/workloads/server/spec.hpp"

namespace shmlab {
namespace {

// The socket's path is so short, and the same in each run, wherever the folder is. The server and
// its clients all work in that folder.
constexpr const char* socket_folder = "/proc/self/cwd";
constexpr size_t story_lines_max = 12;

bool has_any(const std::string& line, std::initializer_list<const char*> signs) {
  return std::ranges::any_of(signs, [&](const char* sign) { return line.find(sign) != line.npos; });
}

// The first line with such a sign is the message, and those after it are the story.
std::optional<Violation> told_in(const fs::path& log, const char* kind,
                                 std::initializer_list<const char*> signs) {
  const std::vector<std::string> lines = lines_of(contents_of(log));
  auto line = std::ranges::find_if(lines, [&](const auto& each) { return has_any(each, signs); });
  if (line == lines.end()) return {};
  Violation violation = {kind, printable(*line)};
  while (++line != lines.end() && violation.story.size() < story_lines_max) {
    violation.story.push_back(printable(*line));
  }
  return violation;
}

}  // namespace

Invocation ServerFiles::invocation(std::vector<std::string> words,
                                   const std::string& log_name) const {
  words.front() = install / "bin" / words.front();
  const fs::path log = data.parent_path() / (log_name + ".log");
  fs::remove(log);
  return {.words = std::move(words),
          .folder = data,
          .log = log,
          .environment = {"LC_ALL=C", "TZ=UTC", "PGUSER=postgres", "PGPASSFILE=none",
                          "LD_LIBRARY_PATH=" + (install / "lib").string(),
                          fmt::format("PGHOST={}", socket_folder)},
          .unprivileged = true};
}

Server::Server(Programs& programs, ServerFiles files, Assignments settings)
    : programs_(programs), files_(std::move(files)) {
  // Dynamic segments are files in the folder, and so go when it does.
  settings.insert({{"listen_addresses", ""},
                   {"unix_socket_directories", socket_folder},
                   {"dynamic_shared_memory_type", "mmap"},
                   {"restart_after_crash", "off"},
                   {"log_line_prefix", "%b: "}});
  std::vector<std::string> words = {files_.server, "-D", "."};
  for (const auto& [name, value] : settings) words.insert(words.end(), {"-c", name + "=" + value});
  postmaster_ = start(words, Programs::Kind::server);
  const auto is_ready = [&] {
    if (const std::optional<int> status = programs_.status(postmaster_.id)) {
      const std::optional<Violation> refusal = told_in(postmaster_.log, "", {"FATAL:"});
      if (*status != 1 || !refusal) fail(postmaster_, *status);
      throw UserError("the server did not start: {}",
                      trim(refusal->message.substr(refusal->message.find("FATAL:") + 6)));
    }
    return contents_of(files_.data / "postmaster.pid").find("\nready") != std::string::npos;
  };
  await(is_ready, "the server does not finish starting");
}

void Server::await(const std::function<bool()>& done, const char* not_done) {
  constexpr int askings_max = 24;
  for (int askings = 0; !done(); programs_.pass_time()) {
    if (programs_.is_time_to_ask() && ++askings == askings_max)
      throw ServerFailure({"stuck", not_done});
  }
}

Server::Running Server::start(std::vector<std::string> words, Programs::Kind kind) {
  const std::string name = words.front();
  const Invocation invocation = files_.invocation(std::move(words), std::to_string(started_++));
  return {programs_.start(invocation, kind), name, invocation.log};
}

Server::Running Server::start_sql(const std::string& statements, const std::string& database) {
  const std::string file = fmt::format("{}.sql", started_);
  write_file(files_.data / file, statements);
  give_to_unprivileged(files_.data / file);
  return start({"psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only",
                "--field-separator=\t", "--set=ON_ERROR_STOP=1", "--file=" + file, database});
}

Server::Running Server::start_pgbench(const Settings& settings, uint32_t clients, uint32_t threads,
                                      uint64_t seed, const std::vector<std::string>& more) {
  std::vector<std::string> words = {"pgbench",
                                    "--no-vacuum",
                                    fmt::format("--client={}", clients),
                                    fmt::format("--jobs={}", threads),
                                    fmt::format("--random-seed={}", seed),
                                    "--protocol=" + settings[setting::protocol]};
  if (files_.script.empty()) {
    words.push_back("--builtin=" + settings.text(setting::script));
  } else {
    script_name_ = settings.text(setting::script);
    words.push_back("--file=" + files_.script.string());
    words.push_back("--scale=" + settings.text(setting::scale));
  }
  words.insert(words.end(), more.begin(), more.end());
  words.emplace_back(bench_database);
  return start(words, Programs::Kind::driver);
}

void Server::require_no_crash() {
  const std::optional<Violation> crash =
      told_in(postmaster_.log, "crash",
              {"TRAP:", "PANIC:", "was terminated by signal",
               "shmlab's runtime:", "terminating any other active server processes"});
  if (crash) throw ServerFailure(*crash);
}

void Server::fail(const Running& program, int status) {
  require_no_crash();
  std::optional<Violation> said =
      told_in(program.log, Violation::could_not_run,
              {"ERROR:", "FATAL:", "error:", "fatal:", "abort", "shmlab"});
  if (said) {
    const size_t copy =
        script_name_.empty() ? std::string::npos : said->message.find(files_.script);
    if (copy != std::string::npos)
      said->message.replace(copy, files_.script.string().size(), script_name_);
    // From there on, pgbench only sums up.
    const auto is_summary = [](const std::string& line) {
      return line.starts_with("pgbench (") || line.starts_with("transaction type");
    };
    said->story.erase(std::ranges::find_if(said->story, is_summary), said->story.end());
    throw ServerFailure(*said);
  }
  said = told_in(program.log, "", {""});
  throw ServerFailure(
      {Violation::could_not_run, fmt::format("{} ended with status {}{}", program.name, status,
                                             said ? ": " + said->message : "")});
}

bool Server::has_ended(const Running& program) {
  const std::optional<int> status = programs_.status(program.id);
  const std::optional<int> own = programs_.status(postmaster_.id);
  if (own && (program.id != postmaster_.id || *own != 0)) fail(postmaster_, *own);
  if (status.value_or(0) == 0) return status.has_value();
  // A client may learn of a crash before the server has logged it.
  constexpr int moments = 5;
  for (int moment = 0; moment < moments; ++moment) programs_.pass_time();
  fail(program, *status);
}

void Server::require_running(const Running& program) {
  if (has_ended(program)) fail(program, 0);
}

// A statement may be long, but not if all that are under way wait for the same locks all the time.
void Server::require_not_stuck() {
  constexpr size_t looks = 40;
  constexpr int moments_max = 6000;
  std::string statements;
  for (size_t look = 0; look < looks; ++look) {
    statements +=
        "SELECT format('%s %s waits for %s:%s, since %s', backend_type, pid, wait_event_type, "
        "wait_event, state_change)"
        " FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
        " AND (wait_event_type = 'LWLock' OR backend_type = 'client backend' AND state <> 'idle');"
        "SELECT pg_sleep(0.05);\n";
  }
  const Running asking = start_sql(statements, "postgres");
  for (int moment = 0; !programs_.status(asking.id); programs_.pass_time()) {
    if (++moment == moments_max) throw ServerFailure({"stuck", "the server no longer answers"});
  }
  const std::vector<std::string> seen = lines_of(contents_of(asking.log));
  // A backend that is starting or ending is not listed.
  constexpr int empty_askings_max = 6;
  empty_askings_ = seen.empty() ? empty_askings_ + 1 : 0;
  if (empty_askings_ == empty_askings_max) {
    throw ServerFailure({"stuck",
                         "a client has waited for 30 s with no statement under way, as for a "
                         "backend that cannot start"});
  }
  const std::set<std::string> distinct(seen.begin(), seen.end());
  const auto is_locked = [](const std::string& line) { return has_any(line, {"Lock:"}); };
  if (seen.empty() || seen.size() != looks * distinct.size() ||
      !std::ranges::all_of(distinct, is_locked))
    return;
  Violation stuck = {"stuck", "no statement can finish", "", {distinct.begin(), distinct.end()}};
  stuck.story.resize(std::min(stuck.story.size(), story_lines_max));
  throw ServerFailure(stuck);
}

std::string Server::finish(const Running& program) {
  while (!has_ended(program)) {
    programs_.pass_time();
    if (programs_.is_time_to_ask()) require_not_stuck();
  }
  return contents_of(program.log);
}

std::vector<std::string> Server::sql(const std::string& statements, const std::string& database) {
  return lines_of(finish(start_sql(statements, database)));
}

void Server::shut_down() {
  programs_.signal(postmaster_.id, SIGINT);
  finish(postmaster_);
}

}  // namespace shmlab
