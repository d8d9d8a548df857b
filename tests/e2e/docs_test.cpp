// Runs the commands that the docs show. Each page's ```sh blocks run in order, as one script, in an
// empty folder. Commands that build, install or need a user's own files are in ```console blocks.
#include <catch2/catch.hpp>
#include <filesystem>
#include <sstream>

#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

std::vector<std::string> pages() {
  std::vector<std::string> paths = {source_path("README.md")};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string commands_in(const std::string& page) {
  std::istringstream lines(read_file(page));
  std::string script;
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside) {
      script += line + "\n";
    }
  }
  return script;
}

// Nobody reads the figures here, so runs are short unless the command says how long. A command that
// must fail says "# exits 1", which is checked.
constexpr const char* prelude = R"(
set -e
shmlab() {
  case $1 in run | compare)
    case " $* " in *" --repeat "* | *" --machine "*) ;; *) set -- "$@" --repeat 1 ;; esac
  esac
  command shmlab "$@"
}
fails() { status=0; "$@" || status=$?; test $status = 1; }
)";

std::string expecting_failures(const std::string& script) {
  std::istringstream lines(script);
  std::string checked;
  for (std::string line; std::getline(lines, line);) {
    checked += (line.find("# exits 1") != std::string::npos ? "fails " : "") + line + "\n";
  }
  return checked;
}

}  // namespace

TEST_CASE("the commands in the docs run", "[docs]") {
  const std::string page = GENERATE(from_range(pages()));
  const std::string commands = commands_in(page);
  if (commands.empty()) return;
  const TempFolder folder;
  const std::string script = folder.write("page.sh", prelude + expecting_failures(commands));
  Marked run(fmt::format("cd {0}; XDG_RUNTIME_DIR={0} exec bash -x {1}", folder.path(), script));
  const Outcome outcome = run.started().wait(900);
  CAPTURE(page, outcome.err);
  CHECK(outcome.status == 0);
  CHECK(run.leaves_nothing());
}

}  // namespace shmlab::test
