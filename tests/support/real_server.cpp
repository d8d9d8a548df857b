#include "tests/support/real_server.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "config/base/paths.hpp"
#include "config/base/text.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::test {
namespace {

namespace fs = std::filesystem;

constexpr double limit_seconds = 3600;  // It may have to build.

std::string kept_folder() { return fs::path(daemon_program()).parent_path() / "postgres"; }

std::string unattached_segments() {
  return test::shell("awk 'NR > 1 && $7 == 0 { print $2 }' /proc/sysvipc/shm").out;
}

}  // namespace

std::string postgres_tree(int release) {
  const Outcome fetched =
      Started(fmt::format("'{}' '{}' {}", source_path("tests/support/postgres-source.sh"),
                          kept_folder(), release))
          .wait(limit_seconds);
  CAPTURE(fetched.err);
  REQUIRE(fetched.status == 0);
  return std::string(trim(fetched.out));
}

ServerLab::ServerLab() : segments_before_(unattached_segments()) {
  fs::create_directory(folder_.path("temporary"));
  // Under root, the server is another user.
  for (const char* name : {"", "temporary"})
    fs::permissions(folder_.path(name), static_cast<fs::perms>(0755));
}

std::string ServerLab::line(const std::string& command) const {
  return fmt::format("cd '{}' && export TMPDIR=$PWD/temporary XDG_CACHE_HOME='{}' && {}",
                     folder_.path(), kept_folder(), command);
}

Outcome ServerLab::shell(const std::string& command) const {
  return Started(line(command)).wait(limit_seconds);
}

Json ServerLab::result_of(const std::string& arguments, int status) const {
  const Outcome outcome = shell("shmlab " + arguments + " --format json");
  CAPTURE(arguments, outcome.err);
  REQUIRE(outcome.status == status);
  return outcome.json();
}

void ServerLab::write_patch(const std::string& name, const std::string& tree,
                            const std::string& file, const std::string& edit) const {
  folder_.write("edit.sed", edit);
  const Outcome differs = shell(fmt::format(
      "sed -f edit.sed '{0}/{1}' | diff -u --label a/{1} --label b/{1} '{0}/{1}' - >>'{2}'", tree,
      file, name));
  CAPTURE(file, edit, differs.err);
  REQUIRE(differs.status == 1);
}

std::string ServerLab::write_index_test(int indexes) const {
  std::string columns;
  std::string values;
  std::string statements;
  for (int index = 0; index < indexes; ++index) {
    columns += fmt::format(", c{} int", index);
    values += ", i";
    statements += fmt::format("CREATE INDEX ON t (c{});\n", index);
  }
  folder_.write("indexes.sql",
                fmt::format("CREATE TABLE t (id int PRIMARY KEY{});\n"
                            "INSERT INTO t SELECT i{} FROM generate_series(1, 10000) i;\n{}",
                            columns, values, statements));
  folder_.write("lookup.sql", "\\set id random(1, 100000)\nSELECT * FROM t WHERE id = :id;\n");
  return " --init indexes.sql --script lookup.sql --protocol simple";
}

std::vector<std::string> ServerLab::leftovers() const {
  std::vector<std::string> found;
  for (const fs::path& file : fs::directory_iterator(folder_.path("temporary")))
    found.push_back(file);
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    std::error_code gone;
    if (fs::read_symlink(process / "cwd", gone)
            .string()
            .starts_with(folder_.path().substr(0, folder_.path().size() - 1))) {
      found.push_back(process);
    }
  }
  if (unattached_segments().size() > segments_before_.size())
    found.emplace_back("a System V segment");
  return found;
}

}  // namespace shmlab::test
