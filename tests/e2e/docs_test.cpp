// Runs the commands that the docs show. Each page's ```sh blocks run in order, as one script, in an
// empty folder. Commands that build, install or need a user's own files are in ```console blocks.
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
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

std::string commands_in(const std::string& page, const std::string& fence = "```sh") {
  std::istringstream lines(read_file(page));
  std::string script;
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = line == fence;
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
    case " $* " in *" --repeat "*) ;; *) set -- "$@" --repeat 1 ;; esac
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

TEST_CASE("the README's answer is what its command gives", "[docs]") {
  const std::string answer = commands_in(source_path("README.md"), "```text");
  const size_t command = answer.rfind("\nshmlab ");
  REQUIRE(command != std::string::npos);
  INFO("Paste the new answer there, and save docs/answer.png again.");
  CHECK(shell(answer.substr(command)).out == answer);
}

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

// It builds the whole project again, so it runs only when asked for by its tag.
TEST_CASE("the walk-throughs work word for word", "[.walk-through]") {
  const TempFolder folder;
  std::string script = fmt::format(
      "set -e; git -C {0} ls-files -z | tar -C {0} --null -T - -c | tar -x\n", source_path(""));
  for (const char* page : {"docs/your-own-lock.md", "docs/your-own-workload.md"}) {
    script += commands_in(source_path(page), "```console");
  }
  script +=
      "build/shmlab compare activity --status-read locked,counted --rank status_reads --clients 32 "
      "--duration 5ms --machine xeon-2s64c --output ranked.json\n";
  const Outcome outcome = Started(fmt::format("cd {} && exec bash -x {}", folder.path(),
                                              folder.write("all.sh", script)))
                              .wait(3600);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(Json::parse(read_file(folder.path("ranked.json")))["verdicts"][0]["verdict"] == "faster");
}

TEST_CASE("an include against the order of the layers is refused", "[docs]") {
  const TempFolder folder;
  const auto is_allowed = [&](const std::string& file, const std::string& header) {
    std::filesystem::create_directories(std::filesystem::path(folder.path(file)).parent_path());
    folder.write(file, "#include \"" + header + "\"\n");
    return shell(fmt::format("cd {} && {} {} {}", folder.path(), source_path("tests/layers.sh"),
                             source_path("docs/architecture.md"), file))
               .status == 0;
  };
  CHECK(is_allowed("shm/locks/lwlock/a.hpp", "shm/core/client.hpp"));
  CHECK(is_allowed("client/workloads/new/a.cpp", "client/workloads/new/a.hpp"));
  CHECK(is_allowed("client/workloads/new/a.cpp", "client/workloads/pool/settings.hpp"));
  CHECK_FALSE(is_allowed("shm/core/a.hpp", "shm/locks/lwlock.hpp"));
  CHECK_FALSE(is_allowed("client/workloads/new/a.cpp", "client/workloads/gather/spec.hpp"));
  CHECK_FALSE(is_allowed("shm/unlisted/a.hpp", "config/base/text.hpp"));
}

}  // namespace shmlab::test
